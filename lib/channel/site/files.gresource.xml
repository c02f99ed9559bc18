<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/ldv/files">
    <file>form.js</file>
    <file>style.css</file>
    <file>leaflet/leaflet.css</file>
    <file>leaflet/leaflet.min.js</file>
  </gresource>
</gresources>
