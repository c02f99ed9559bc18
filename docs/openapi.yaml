openapi: 3.1.0
info:
  title: The view server of gst-ldv
  version: "1"
  description: >
    What ldvserversink answers. Durations are seconds. Times are Unix time when the stream is live,
    else the data's own. A server with a token needs it for all but /, /assets and /healthz; with
    public=true, only for PUT. Each GET may also be a HEAD.
  license: {name: LGPL-2.1-or-later, identifier: LGPL-2.1-or-later}
security: [{}, {bearer: []}, {query: []}]

paths:
  /api/view:
    get:
      summary: The rows of a view, highest first
      parameters:
        - $ref: "#/components/parameters/ttl"
        - $ref: "#/components/parameters/tau"
        - $ref: "#/components/parameters/topic"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/field"
        - $ref: "#/components/parameters/f1"
        - $ref: "#/components/parameters/f2"
        - $ref: "#/components/parameters/group-by"
        - $ref: "#/components/parameters/attributes"
        - {name: format, in: query, schema: {enum: [json, csv, geojson], default: json}}
      responses:
        "200":
          description: The view as it is now.
          content:
            application/json: {schema: {$ref: "#/components/schemas/View"}}
            application/geo+json: {schema: {$ref: "#/components/schemas/Features"}}
            text/csv: {}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Full"}

  /api/view/events:
    get:
      summary: The changes of a view, as server-sent events
      description: >
        The first notification of each connection has seq 1 and sets every row, so a client that
        gets one starts from an empty copy. A client that reads slowly gets fewer notifications,
        each of which leads to the state of its time.
      parameters:
        - $ref: "#/components/parameters/ttl"
        - $ref: "#/components/parameters/tau"
        - $ref: "#/components/parameters/topic"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/field"
        - $ref: "#/components/parameters/f1"
        - $ref: "#/components/parameters/f2"
        - $ref: "#/components/parameters/group-by"
        - $ref: "#/components/parameters/attributes"
        - name: delta
          in: query
          description: A row is sent again when its value is further than this from the one last sent.
          schema: {type: number, minimum: 0, default: 0}
      responses:
        "200":
          description: The schema is that of each event's data.
          content:
            text/event-stream: {schema: {$ref: "#/components/schemas/Notification"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Full"}

  /api/sources:
    get:
      summary: Every source that was heard of within max-ttl, failing ones too
      parameters:
        - name: after
          in: query
          description: The cursor of an earlier answer, to get only what has changed since.
          schema: {type: string}
        - name: format
          in: query
          description: GeoJSON always has all the sources.
          schema: {enum: [json, geojson], default: json}
      responses:
        "200":
          description: The sources, by id.
          content:
            application/geo+json: {schema: {$ref: "#/components/schemas/Features"}}
            application/json:
              schema:
                type: object
                required: [time, cursor, complete, sources]
                additionalProperties: false
                properties:
                  time: {$ref: "#/components/schemas/Time"}
                  cursor: {type: string}
                  complete: {type: boolean, description: Whether these replace all that the client has.}
                  sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

  /api/sources/{id}:
    get:
      summary: One source, with its recent readings
      parameters: [$ref: "#/components/parameters/id"]
      responses:
        "200":
          description: The source.
          content:
            application/json: {schema: {$ref: "#/components/schemas/SourceDetail"}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}

  /api/sources/{id}/picture:
    get:
      summary: The newest picture of a camera, or of a zone's camera
      parameters: [$ref: "#/components/parameters/id"]
      responses:
        "200":
          description: A still as the camera sent it, or a frame of its video as a PNG.
          content: {image/jpeg: {}, image/png: {}, image/gif: {}, image/webp: {}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}

  /api/history:
    get:
      summary: What history holds of each source and period
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/timezone"
        - $ref: "#/components/parameters/table-format"
        - name: every
          in: query
          description: The length of a period, as in 900, 15m or 1d. Unset, each reading is a row.
          schema: {type: string}
        - {name: field, in: query, description: "What is summarised, as in usual.", schema: {type: string, default: value}}
      responses:
        "200":
          description: The rows, by time and then by source.
          content:
            text/csv: {}
            application/json:
              schema:
                type: object
                required: [rows]
                additionalProperties: false
                properties:
                  rows: {type: array, maxItems: 250000, items: {$ref: "#/components/schemas/Period"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoHistory"}
        "503": {$ref: "#/components/responses/HistoryFailed"}

  /api/jams:
    get:
      summary: The jams that lasted into that time
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/timezone"
        - $ref: "#/components/parameters/table-format"
        - {name: limit, in: query, description: Only so many., schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: The jams, newest first. CSV has no carriageway.
          content:
            text/csv: {}
            application/json:
              schema:
                type: object
                required: [jams]
                additionalProperties: false
                properties:
                  jams: {type: array, maxItems: 250000, items: {$ref: "#/components/schemas/Jam"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoHistory"}
        "503": {$ref: "#/components/responses/HistoryFailed"}

  /api/jams/{id}/picture:
    get:
      summary: The picture from when a jam was raised
      parameters:
        - $ref: "#/components/parameters/id"
        - name: source
          in: query
          description: If the log has no such picture, this source's newest is given.
          schema: {type: string}
      responses:
        "200":
          description: A still as the camera sent it, or a frame of its video as a JPEG.
          content: {image/jpeg: {}, image/png: {}, image/gif: {}, image/webp: {}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/HistoryFailed"}

  /api/report:
    get:
      summary: How each source has fared, by default over the last 7 days
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/timezone"
        - $ref: "#/components/parameters/table-format"
      responses:
        "200":
          description: Those that were jammed for longest first, and then by value.
          content:
            text/csv: {}
            application/json:
              schema:
                type: object
                required: [rows]
                additionalProperties: false
                properties:
                  rows: {type: array, maxItems: 250000, items: {$ref: "#/components/schemas/Place"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoHistory"}
        "503": {$ref: "#/components/responses/HistoryFailed"}

  /api/cameras:
    get:
      summary: The cameras that have overrides, beside what their catalogue says
      parameters:
        - {name: id, in: query, description: "This camera alone, also if it has none.", schema: {type: string}}
      responses:
        "200":
          description: The cameras, by id.
          content:
            application/json:
              schema:
                type: object
                required: [cameras]
                additionalProperties: false
                properties:
                  cameras: {type: array, items: {$ref: "#/components/schemas/Camera"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}

  /api/cameras/{id}/overrides:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      summary: The user's changes to one camera
      responses:
        "200": {$ref: "#/components/responses/Overrides"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
    put:
      summary: Replaces them, and saves the overrides file
      requestBody:
        required: true
        description: A member that is null counts as left out. An empty object undoes every change.
        content:
          application/json: {schema: {$ref: "#/components/schemas/Overrides"}}
      responses:
        "200": {$ref: "#/components/responses/Overrides"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/NotSaved"}

  /api/overrides:
    get:
      summary: The user's changes to all cameras, disabled ones too
      responses:
        "200":
          description: The content of the overrides file.
          content:
            application/json:
              schema:
                type: object
                required: [version, cameras]
                additionalProperties: false
                properties:
                  version: {const: 1}
                  cameras: {type: object, additionalProperties: {$ref: "#/components/schemas/Overrides"}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}

  /api/server:
    get:
      summary: The settings that a client needs to know
      responses:
        "200":
          description: The settings.
          content:
            application/json:
              schema:
                type: object
                required: [version, max-ttl, overrides, has-token, may-change, upstream, tiles, tiles-credit]
                additionalProperties: false
                properties:
                  version: {type: string}
                  max-ttl: {type: number}
                  overrides: {type: boolean, description: Whether there is a file to save changes in.}
                  has-token: {type: boolean}
                  may-change: {type: boolean, description: Whether this client may PUT.}
                  upstream:
                    type: array
                    description: >
                      The elements that would give a second pipeline the same readings. Empty if they
                      cannot run twice, or if this client may not PUT.
                    items:
                      type: object
                      required: [element, properties]
                      additionalProperties: false
                      properties:
                        element: {type: string}
                        properties:
                          type: object
                          description: Those that are set. A secret is null.
                          additionalProperties: {type: [string, "null"]}
                  tiles: {type: string}
                  tiles-credit: {type: string}
                  history: {type: boolean, description: Whether it has a database of history.}
                  timezone: {type: string, description: Empty if it is unset.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

  /api/openapi.yaml:
    get:
      summary: This description
      responses:
        "200": {description: OpenAPI., content: {application/yaml: {}}}
        "304": {description: The client has it already.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        "200": {description: The text format., content: {text/plain: {}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

  /healthz:
    get:
      summary: Whether the server is running and its readings are not stalled
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json: {schema: {const: {status: ok}}}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503":
          description: Something in the pipeline has held up a live source for over 20 s.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Error"}}

  /:
    get:
      summary: The dashboard
      parameters:
        - {name: kiosk, in: query, description: For a wall display., schema: {type: string}}
      responses:
        "200": {description: The page., content: {text/html: {}}}
        "304": {description: The client has it already.}
        "401": {description: "The same page, which asks for the token.", content: {text/html: {}}}
        "403": {$ref: "#/components/responses/Forbidden"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    query: {type: apiKey, in: query, name: token}

  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    ttl:
      name: ttl
      in: query
      description: How long a reading stays. At most max-ttl, which also caps the default.
      schema: {type: number, exclusiveMinimum: 0, default: 600}
    tau:
      name: tau
      in: query
      description: How long a source's newest reading is current.
      schema: {type: number, minimum: 0, default: 120}
    topic: {name: topic, in: query, description: Only readings of this topic., schema: {type: string}}
    where:
      name: where
      in: query
      description: Only readings for which this condition holds.
      schema: {type: string, maxLength: 8192}
    field: {name: field, in: query, description: What f1 summarises., schema: {type: string, default: value}}
    f1: {name: f1, in: query, description: An op of ldvf1., schema: {type: string, default: average}}
    f2:
      name: f2
      in: query
      description: Ops of ldvf2, applied in order.
      schema: {type: array, items: {type: string}, maxItems: 8}
    group-by:
      name: group-by
      in: query
      description: >
        An attribute. Given once, it holds for each f2 up to the first that makes one row of a
        group. Or give it once for each f2, empty for none.
      schema: {type: array, items: {type: string}}
    attributes:
      name: attributes
      in: query
      description: The attributes to add to each row, with commas between them, or * for all.
      schema: {type: string}
    source: {name: source, in: query, description: "Only this source, or this camera and its zones.", schema: {type: string}}
    since:
      name: since
      in: query
      description: Unix time, ISO 8601, now, today, yesterday, or how long ago, as in 7d.
      schema: {type: string}
    until: {name: until, in: query, description: "As since, and left out.", schema: {type: string}}
    timezone:
      name: timezone
      in: query
      description: For times that name none, for periods, and for the times in CSV. By default the server's.
      schema: {type: string}
    table-format: {name: format, in: query, schema: {enum: [json, csv], default: json}}

  responses:
    Overrides:
      description: As they are saved.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Overrides"}}
    BadRequest:
      description: A parameter or the body is wrong.
      content: &error
        application/json: {schema: {$ref: "#/components/schemas/Error"}}
    Unauthorized: {description: The token is missing or wrong., content: *error}
    Forbidden: {description: "Another site's Host or Origin, or a change to a public server with no token.", content: *error}
    NotFound: {description: "There is no such source, jam or picture.", content: *error}
    NoHistory: {description: The server has no history., content: *error}
    HistoryFailed: {description: "The database cannot be read, or has not answered in 30 s.", content: *error}
    Conflict: {description: "The overrides file is not set, cannot be understood, or is full.", content: *error}
    TooLarge: {description: The body is larger than 64 KiB., content: *error}
    NotSaved: {description: The overrides file cannot be written., content: *error}
    Full: {description: "The server is at a limit, or the view is too costly.", content: *error}

  schemas:
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error: {type: string, minLength: 1}
    Time: {type: [number, "null"], description: Null until a recording has begun.}
    Attribute: {type: [string, number, boolean, "null"]}
    Row:
      type: object
      required: [source, value]
      properties:
        source: {type: string}
        value: {type: number}
      additionalProperties: {$ref: "#/components/schemas/Attribute"}
    View:
      type: object
      required: [time, rows]
      additionalProperties: false
      properties:
        time: {$ref: "#/components/schemas/Time"}
        rows: {type: array, items: {$ref: "#/components/schemas/Row"}}
    Notification:
      type: object
      required: [time, seq, set, removed]
      additionalProperties: false
      properties:
        time: {$ref: "#/components/schemas/Time"}
        seq: {type: integer, minimum: 1}
        set: {type: array, items: {$ref: "#/components/schemas/Row"}}
        removed: {type: array, items: {type: string}}
    Features:
      type: object
      required: [type, time, features]
      properties:
        type: {const: FeatureCollection}
        time: {$ref: "#/components/schemas/Time"}
        features:
          type: array
          items:
            type: object
            required: [type, geometry, properties]
            properties:
              type: {const: Feature}
              geometry: {type: [object, "null"], description: A point from the attributes lat and lon.}
              properties: {anyOf: [$ref: "#/components/schemas/Row", $ref: "#/components/schemas/Source"]}
    Source:
      type: object
      description: Its other members are the attributes of its newest reading.
      required: [source, time, value, status, since, silent-at, picture]
      properties:
        source: {type: string}
        time: {type: number, description: The stamp of its newest reading.}
        value: {type: [number, "null"]}
        status:
          type: string
          description: ok, unless the newest reading's value is null. Then its status, or error.
        since:
          type: number
          description: When it took on that status or, if it is failing, when it stopped working for whatever cause.
        silent-at: {type: number, description: When its next reading will be long overdue.}
        picture: {type: [number, "null"], description: When its newest picture first came.}
        jammed-since:
          description: While its level is high, when that began. It is ldv.jammed-since if an attribute has this name.
    Figure: {type: [number, "null"]}
    Period:
      type: object
      required: [source, time, value, min, max, count]
      additionalProperties: false
      properties:
        source: {type: string}
        time: {type: number, description: Its start.}
        value: {$ref: "#/components/schemas/Figure", description: The mean. Null if count is 0.}
        min: {$ref: "#/components/schemas/Figure"}
        max: {$ref: "#/components/schemas/Figure"}
        count: {type: integer, description: Of the readings that have a value.}
    Jam:
      type: object
      required: [id, source, name, began, ended, duration, peak]
      additionalProperties: false
      properties:
        id: {type: string, description: That of the alert that raised it.}
        source: {type: string}
        name: {type: [string, "null"]}
        began: {type: number}
        ended: {$ref: "#/components/schemas/Figure", description: Null while it lasts.}
        duration: {type: number, minimum: 0, description: "While it lasts, so far."}
        peak: {$ref: "#/components/schemas/Figure"}
        carriageway: {type: string, description: Where it is known.}
    Place:
      type: object
      required: [source, name, value, jams, duration, uptime]
      additionalProperties: false
      properties:
        source: {type: string}
        name: {type: [string, "null"]}
        value: {$ref: "#/components/schemas/Figure", description: The mean.}
        jams: {type: integer}
        duration: {type: number, description: For how much of that time it was jammed.}
        uptime: {type: number, minimum: 0, maximum: 1}
    SourceDetail:
      $ref: "#/components/schemas/Source"
      required: [readings]
      properties:
        readings:
          type: array
          description: Oldest first. The newest 120 at least, of those within max-ttl.
          items:
            type: object
            required: [time, value]
            additionalProperties: false
            properties:
              time: {type: number}
              value: {type: [number, "null"]}
        zones: {type: string, description: The zones that its camera has from the catalogue or the overrides.}
        distances: {type: string, description: The lengths of the sides of those zones.}
        road:
          type: object
          description: A coarse grid over the picture, row by row. A cell is 255 where it is surely road.
          required: [width, cells]
          properties:
            width: {type: integer, minimum: 1}
            cells: {type: array, items: {type: integer, minimum: 0, maximum: 255}}
            carriageways: {type: string, description: "Those that were found, written as zones are."}
    Camera:
      type: object
      required: [id, overrides]
      additionalProperties: false
      properties:
        id: {type: string}
        listed:
          type: object
          description: >
            If an ldvcamsrc that feeds the server lists it: the catalogue's name, zones, distances,
            clear-at, jam-at and mute-until, where it has them.
          required: [interval]
          properties:
            interval: {type: number, description: Between its polls.}
          additionalProperties: {$ref: "#/components/schemas/Attribute"}
        overrides: {$ref: "#/components/schemas/Overrides"}
    Overrides:
      type: object
      additionalProperties: false
      properties:
        enabled: {type: [boolean, "null"]}
        name: {type: [string, "null"]}
        zones: {type: [string, "null"], examples: ["north:0,0,0.5,0,0.5,1;south:0.5,0,1,0,1,1", none]}
        distances: {type: [string, "null"], examples: ["north:7,50,7,50"]}
        mask: {type: [string, "null"], description: A picture in or below the folder of the overrides file.}
        clear-at: {type: [number, "null"], minimum: 0, maximum: 1}
        jam-at: {type: [number, "null"], minimum: 0, maximum: 1}
        mute-until: {type: [number, string, "null"], description: Unix time or ISO 8601.}
