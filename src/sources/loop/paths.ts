/** Relative to the project's folder. */
export const CONFIG_FILE = '.team-loop.yml';
export const RECORDS_FOLDER = '.team-loop';
export const TRAINS_FOLDER = '.team-loop/trains';
