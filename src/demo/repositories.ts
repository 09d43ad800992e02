/** Makes the demo's projects git repositories, with the work that the dashboard shows as diffs. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const FEED = `export function feed(posts) {
  return posts
    .map((post) => ({
      title: post.title,
      date: post.date.toString(),
    }));
}
`;

const FIXED_FEED = FEED.replace('    .map', '    .filter((post) => !post.draft)\n    .map').replace(
  'toString',
  'toUTCString',
);

const ROUTES = `import { listOrders } from './orders.js';

export const routes = {
  'GET /orders': listOrders,
};
`;

const ROUTES_WITH_PAYMENTS = ROUTES.replace('\n\n', "\nimport { charge } from './payments.js';\n\n").replace(
  '};',
  "  'POST /charges': charge,\n};",
);

const PAYMENTS = `import { provider } from './provider.js';

export async function charge(order) {
  const result = await provider.charge(order.total, { key: process.env.PAYMENT_KEY });
  if (result.declined) await order.cancel();
  return result;
}
`;

const CART = `export function subtotal(cart) {
  return cart.lines.reduce((sum, line) => sum + line.price * line.count, 0);
}

export function shipping(cart) {
  return subtotal(cart) > 50 ? 0 : 4.9;
}

export function tax(cart) {
  return subtotal(cart) * 0.19;
}
`;

/** The worktrees of two running agents, which change different lines of one file. */
const CARTS = {
  coupons: CART.replace('line.count, 0);', 'line.count, 0) - (cart.coupon?.value ?? 0);'),
  vat: CART.replace('0.19', 'VAT_RATES[cart.country]'),
};

/** None of the user's git settings or hooks apply in the demo. */
export const GIT_SETTINGS = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'demo',
  GIT_AUTHOR_EMAIL: 'demo@example.com',
  GIT_COMMITTER_NAME: 'demo',
  GIT_COMMITTER_EMAIL: 'demo@example.com',
};

/** The shop is `folder` itself, and the other projects are inside it. Without git, the demo shows no diffs. */
export function seedRepositories(folder: string): void {
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  const env = { PATH: process.env.PATH, ...GIT_SETTINGS };
  const git = (project: string, ...args: string[]) =>
    spawnSync('git', args, {
      cwd: join(folder, project),
      env,
    }).status === 0;

  write('.gitignore', '/.agent-team\n/.worktrees\n/blog\n/ops\n/search\n');
  write('src/api/routes.js', ROUTES);
  write('src/cart.js', CART);
  write('blog/feed.js', FEED);
  const made = ['.', 'blog', 'ops', 'search'].map(
    (project) =>
      git(project, 'init', '-b', 'main') && git(project, 'add', '.') && git(project, 'commit', '-m', 'Start'),
  );
  write('blog/feed.js', FIXED_FEED);

  for (const [branch, cart] of Object.entries(CARTS)) {
    if (made[0]) git('.', 'worktree', 'add', '-b', branch, `.worktrees/${branch}`);
    write(`.worktrees/${branch}/src/cart.js`, cart);
  }
  const worktree = '.worktrees/04-payment-api';
  if (!made[0] || !git('.', 'worktree', 'add', '-b', 'agent/04-payment-api', worktree)) return;
  write(`${worktree}/src/api/routes.js`, ROUTES_WITH_PAYMENTS);
  write(`${worktree}/src/api/payments.js`, PAYMENTS);
}
