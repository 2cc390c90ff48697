/** Dates on the pages of past play. Each time names its zone, so that it means the same to whoever is told it. */

const DAY = 24 * 60 * 60;

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @param {number} seconds Since 1970. @param {string} [timeZone] The reader's own, unless given. */
export const dateOf = (seconds, timeZone) =>
    new Date(seconds * 1000).toLocaleString([], {
        year: "numeric",
        month: "short",
        day: "numeric",
        hour: "numeric",
        minute: "2-digit",
        timeZoneName: "short",
        timeZone,
    });

/** Whether this browser knows such a zone. @param {string} timeZone */
export function isZone(timeZone) {
    try {
        return Boolean(dateOf(0, timeZone));
    } catch {
        return false;
    }
}

/**
 * When a day begins in a zone, in seconds since 1970. It is found by halving, since on some days the clocks skip
 * midnight, or strike it twice.
 * @param {string} date Such as 2026-12-25. @param {number} daysLater @param {string} timeZone
 */
export function dayBegins(date, daysLater, timeZone) {
    const inUtc = Date.parse(date) / 1000 + daysLater * DAY;
    const calendar = new Intl.DateTimeFormat("en", { timeZone });
    /** That zone's date, as the time at which it begins in UTC. @param {number} seconds */
    const dateAt = (seconds) => {
        const parts = Object.fromEntries(
            calendar.formatToParts(seconds * 1000).map(({ type, value }) => [type, Number(value)]),
        );
        return Date.UTC(parts.year, parts.month - 1, parts.day) / 1000;
    };
    let [early, late] = [inUtc - DAY, inUtc + DAY];
    while (late - early > 1) {
        const middle = Math.floor((early + late) / 2);
        if (dateAt(middle) < inUtc) early = middle;
        else late = middle;
    }
    return late;
}
