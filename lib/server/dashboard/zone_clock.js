// Times on the clock of a timezone, which need not be the browser's.

export const HOUR = 3600;
export const DAY = 24 * HOUR;
export const OWN_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @param {string} zone */
function isKnown(zone) {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: zone }));
  } catch (error) {
    return false;
  }
}

export class ZoneClock {
  /** @param {string} zone One that the browser does not know gives way to its own. */
  constructor(zone) {
    this.zone = zone && isKnown(zone) ? zone : OWN_ZONE;
    /** @param {Intl.DateTimeFormatOptions} options */
    const format = options => {
      const formatter = new Intl.DateTimeFormat(undefined, { timeZone: this.zone, ...options });
      return (/** @type {number} */ time) => formatter.format(time * 1000);
    };
    const [digits, numeric] = /** @type {const} */ (['2-digit', 'numeric']);
    /** @type {Intl.DateTimeFormatOptions} */
    const time = { hour: digits, minute: digits, hourCycle: 'h23' };
    this.day = format({ weekday: 'short', year: numeric, month: 'short', day: numeric });
    // With the zone's letters, since an hour comes twice when the clocks go back.
    this.time = format({ ...time, timeZoneName: 'short' });
    this.tick = format({ ...time, month: 'short', day: numeric });
    this.fields = new Intl.DateTimeFormat('en', {
      ...time, timeZone: this.zone, year: numeric, month: digits, day: digits,
    });
  }

  /** @param {number} time */
  moment(time) {
    return `${this.day(time)}, ${this.time(time)}`;
  }

  /**
   * What the clock shows, as in 2026-01-31T18:00.
   * @param {number} time
   */
  face(time) {
    const { year, month, day, hour, minute } = Object.fromEntries(
      this.fields.formatToParts(time * 1000).map(part => [part.type, part.value]));
    return `${year.padStart(4, '0')}-${month}-${day}T${hour}:${minute}`;
  }

  /**
   * When the clock shows that. NaN if it is no time.
   * @param {string} face
   */
  timeOf(face) {
    const local = Date.parse(`${face}Z`) / 1000;
    if (Number.isNaN(local)) return NaN;
    const times = [local - DAY, local + DAY]
      .map(near => local - (Date.parse(`${this.face(near)}Z`) / 1000 - near));
    return times.find(time => this.face(time) === face) ?? times[0];
  }
}

/**
 * @param {string} date As in 2026-01-31, with or without a time.
 * @returns {number} Monday is 0.
 */
export function weekdayOf(date) {
  return (new Date(date.slice(0, 10)).getUTCDay() + 6) % 7;
}

/**
 * @param {string} date
 * @param {number} days
 */
export function daysAfter(date, days) {
  return new Date(Date.parse(date.slice(0, 10)) + days * DAY * 1000).toISOString().slice(0, 10);
}
