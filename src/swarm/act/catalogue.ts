/** What a front end needs in order to list actions and to say which apply, without the code that carries them out. */
export { ACTIONS, actionNamed, labelOf } from '../actions.ts';
export { aimAt, compareBasis } from './basis.ts';
export { offer } from './offer.ts';
export { select } from './select.ts';
