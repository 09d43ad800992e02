import { join } from 'node:path';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Context } from '../system.ts';
import type { Config } from './config.ts';

/** Relative to the project's folder. */
export const CONFIG_FILE = '.team-loop.yml';
export const RECORDS_FOLDER = '.team-loop';
export const TRAINS_FOLDER = '.team-loop/trains';

export const cacheKey = ({ forge, repository, branch }: Config): string =>
  fingerprint([forge.url, repository.toLowerCase(), branch]);

export const cacheFolder = ({ stateFolder }: Context): string => join(stateFolder, 'loop');
