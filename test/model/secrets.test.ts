import { expect, test } from 'vitest';
import { maskSecrets, maskSecretsIn } from '../../src/model/secrets.ts';
import { shorten } from '../../src/model/text.ts';
import { noticeSequence, titleSequence } from '../../src/ui/terminal/desktop.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

const CASES = [
  [`GH_TOKEN=${TOKEN} make release`, 'GH_TOKEN=*** make release'],
  [`echo ${TOKEN} | gh auth login`, 'echo *** | gh auth login'],
  ['export DB_PASSWORD=hunter2; psql', 'export DB_PASSWORD=***; psql'],
  ['PGPASSWORD="correct horse battery" psql', 'PGPASSWORD="***" psql'],
  [`API_KEY=${'k3'.repeat(400)} run`, 'API_KEY=*** run'],
  ['deploy --token 9f8e7d6c5b4a3210 --prod', 'deploy --token *** --prod'],
  ['git clone https://dev:s3cr3tpw@example.com/shop', 'git clone https://dev:***@example.com/shop'],
  ['curl -u dev:s3cr3tpw example.com', 'curl -u dev:*** example.com'],
  [`curl -H "Authorization: token ${'0f'.repeat(20)}" x`, 'curl -H "Authorization: token ***" x'],
  [`curl -H 'Authorization: Bearer ${'0f'.repeat(20)}' x`, "curl -H 'Authorization: Bearer ***' x"],
  ['SECRET_KEY_BASE=0f1e2d3c4b5a6978 rails s', 'SECRET_KEY_BASE=*** rails s'],
  ['API_TOKEN_PROD=0f1e2d3c4b5a6978 DB_PASSWORD_2=hunter2 make', 'API_TOKEN_PROD=*** DB_PASSWORD_2=*** make'],
  ['mysql -u root -phunter2 shop', 'mysql -u root -p*** shop'],
  ['sshpass -p hunter2 ssh -p 2222 box', 'sshpass -p *** ssh -p 2222 box'],
  ['docker login -u dev -p hunter2; docker run -p 80:80 shop', 'docker login -u dev -p ***; docker run -p 80:80 shop'],
  ['redis-cli -h box -a hunter2 ping', 'redis-cli -h box -a *** ping'],
  [`curl https://hooks.slack.com/services/T01/B02/${'x7'.repeat(9)}`, 'curl https://hooks.slack.com/services/***'],
  ['cat <<E\n-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----\nE', 'cat <<E\n***\nE'],
];

test.each(CASES)('%s is masked, and masking it again changes nothing', (text, masked) => {
  expect([maskSecrets(text), maskSecrets(masked)]).toEqual([masked, masked]);
});

test.each([
  'GH_TOKEN=$TOKEN make release',
  'mysql -u root -p shop && mkdir -pv out',
  'TOKEN_URL=https://example.com/oauth PASSWORD_MIN_LENGTH=1024 npm test',
  'docker run -u 1000:1000 shop',
  'curl http://localhost:8080/health',
  'The token is expired; see src/auth/token.ts:12',
  'Skipped 02-payment-api; 05-e2e-tests is ready',
])('%s is left alone', (text) => expect(maskSecrets(text)).toBe(text));

test('wherever a title cuts a secret short, at most three of its characters are left', () => {
  const secret = 'Zq7Xw9Kp2Vr5Zq7Xw9Kp2Vr5Zq7Xw9Kp2Vr5';
  for (const start of ['echo ghp_', 'GH_TOKEN=', 'curl -H "Authorization: Bearer ', 'git clone https://dev:']) {
    for (let kept = 1; kept < secret.length; kept++) {
      expect(maskSecrets(shorten(`${start}${secret}@x`, start.length + kept))).not.toContain(secret.slice(0, 4));
    }
  }
});

test('every text of a JSON value is masked, and the value itself is not changed', () => {
  const item = {
    tier: 1,
    request: { text: `echo ${TOKEN}`, choices: [{ label: `Always echo ${TOKEN}` }] },
    line: null,
  };
  expect(maskSecretsIn(item)).toEqual({
    tier: 1,
    request: { text: 'echo ***', choices: [{ label: 'Always echo ***' }] },
    line: null,
  });
  expect(item.request.text).toContain(TOKEN);
});

test("the terminal's title and a desktop notice are masked", () => {
  const text = `Run GH_TOKEN=${TOKEN} make release`;
  for (const sequence of [titleSequence(text), noticeSequence(text, {})]) {
    expect(sequence).toContain('Run GH_TOKEN=*** make release');
  }
});
