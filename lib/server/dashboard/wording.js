// Numbers, times and durations, as people read them.

// An earlier time is a position in a recording, and not Unix time.
export const FIRST_DATE = 1e8;

/** @param {number | null} value */
export function formatValue(value) {
  if (value === null) return '';
  const size = Math.abs(value);
  return value.toFixed(size >= 1000 ? 0 : size >= 10 ? 1 : 2);
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString('en');
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  if (seconds < 90) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });

/** @param {number} time */
export function formatClock(time) {
  return time < FIRST_DATE ? `${Math.round(time)} s` : clockFormat.format(time * 1000);
}

/**
 * With the day, unless that is today.
 * @param {number} time
 */
export function formatTime(time) {
  // No date lies beyond this, but a mute may be meant to last for ever.
  time = Math.min(time, 8.64e12);
  const day = dayFormat.format(time < FIRST_DATE ? Date.now() : time * 1000);
  return day === dayFormat.format(Date.now()) ? formatClock(time) : `${day}, ${formatClock(time)}`;
}

/** @param {unknown} error */
export function messageOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.charAt(0).toUpperCase() + message.slice(1);
}
