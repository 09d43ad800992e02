import type { Flags } from './session.ts';

export async function openDashboard(_flags: Flags): Promise<void> {
  throw new Error('the dashboard is not written yet');
}

export async function openDemo(_flags: Flags, _keep?: string): Promise<void> {
  throw new Error('the demo is not written yet');
}
