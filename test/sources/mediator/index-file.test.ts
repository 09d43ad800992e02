import { expect, test } from 'vitest';
import { updateIndex } from '../../../src/sources/mediator/formats/index-file.ts';
import { resolverOf } from '../../../src/sources/mediator/view/dependencies.ts';

const resolve = resolverOf(new Map(['01-db', '02-api', '03-ui'].map((id) => [id, { path: null }])));
const was = { title: 'ada failed ❌', owner: 'ada', attempts: 3, dependsOn: [] };
const row = { id: '02-api', title: 'ada failed ❌', owner: 'bo', status: 'pending', attempts: 0, dependsOn: [], was };

test.each([
  ['| 02-api | ada failed ❌ | ada | ❌ failed |', '| 02-api | ada failed ❌ | bo | ⏳ pending |'],
  ['|❌|`02-api`|ada|', '|⏳|`02-api`|bo|'],
  ['| 02 | Failed |', '| 02 | pending |'],
  ['| 1 | [02-api](02-api.md) | ❌ |', '| 1 | [02-api](02-api.md) | ⏳ |'],
  ['| ❌ 02-api | ada |', '| ⏳ 02-api | bo |'],
  [
    '| 状态 | 依赖 | id | 重试 |\r\n|-|-|-|-|\r\n| ❌ 失败 | 01-db | 02-api | 3/3 |\r\n',
    '| 状态 | 依赖 | id | 重试 |\r\n|-|-|-|-|\r\n| ⏳ pending | 01-db | 02-api | 0/3 |\r\n',
  ],
  [
    '| id | mark | status |\n|-|-|-|\n| 02-api | ❌ | failed |',
    '| id | mark | status |\n|-|-|-|\n| 02-api | ⏳ | pending |',
  ],
  ['- ❌ 02-api: ada failed ❌ (ada, attempts: 3)', '- ⏳ 02-api: ada failed ❌ (bo, attempts: 0)'],
  ['- ❌ 02-api | ada | failed', '- ⏳ 02-api | bo | pending'],
  ['3. **02-api** failed\n4. 03-ui ⏳ after 02-api', '3. **02-api** pending\n4. 03-ui ⏳ after 02-api'],
  ['- ⏸️ blocked 02-api → 03-ui', '- ⏳ pending 02-api → 03-ui'],
  ['- 02-api ❌\n01-db ✅ → 02-api ❌ → 03-ui ⏳', '- 02-api ⏳\n01-db ✅ → 02-api ⏳ → 03-ui ⏳'],
  ['- 02-api ❌\n❌ 02-api → ⏸️ 03-ui', '- 02-api ⏳\n⏳ 02-api → ⏸️ 03-ui'],
  ['All going well', 'All going well\n- ⏳ 02-api pending (bo): ada failed\n'],
  ['- 02-api ❌\n**Ready**: none\n', '- 02-api ⏳\n**Ready**: 02-api\n'],
  ['- 02-api ❌\n当前 ready 集合：{} # 无\n', '- 02-api ⏳\n当前 ready 集合：{02-api} # 无\n'],
  ['- 02-api ❌\n## Ready\n\n- 03-ui\n\n## Next', '- 02-api ⏳\n## Ready\n\n- 02-api\n\n## Next'],
  ['- 02-api ❌\nready: [02]', '- 02-api ⏳\nready: [02]'],
  ['ready: 02-api | ❌ | ada', 'ready: 02-api | ❌ | ada\n- ⏳ 02-api pending (bo): ada failed\n'],
])('%j', (before, after) => {
  const update = (text) => updateIndex(text, { rows: [row], ready: ['02-api'], resolve });
  expect(update(before)).toBe(after);
  expect(update(after)).toBe(after);
});
