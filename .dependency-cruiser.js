// The import rules of docs/architecture.md. Types count as imports. Tests may reach across layers.
const TESTS = '\\.test\\.tsx?$';
const HOSTS = '^main/hosts/';
const APP = '^main/app(\\.ts$|/)';
const SERVICES = '^main/(db|git|agents)/';
const BASE = '^main/((api|lib|home|processes)/|platform\\.ts$)';

const rule = (name, comment, { path, pathNot = [] }, to) => ({
  name,
  comment,
  severity: 'error',
  from: { path, pathNot: [...pathNot, TESTS] },
  to,
});

export default {
  forbidden: [
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'no-unresolved', severity: 'error', from: {}, to: { couldNotResolve: true, pathNot: '^original-fs$' } },
    rule('shared-stands-alone', 'renderer → shared ← main', { path: '^shared/' }, { path: '^(main|renderer)/' }),
    rule('renderer-not-main', 'renderer → shared ← main', { path: '^renderer/' }, { path: '^main/' }),
    rule('main-not-renderer', 'renderer → shared ← main', { path: '^main/' }, { path: '^renderer/' }),
    rule('page-has-no-node', 'This runs in a page.', { path: '^(renderer|shared)/' }, { dependencyTypes: ['core'] }),
    rule(
      'page-has-no-schemas',
      'They would bring zod, which is large and tries eval. Import only their types.',
      { path: '^renderer/' },
      { path: '^shared/api/', dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'ui-knows-no-feature',
      'renderer/ui is plain components.',
      { path: '^renderer/ui/' },
      { path: '^renderer/(features|app)/' },
    ),
    rule('core-not-hosts', 'hosts → app', { path: '^main/', pathNot: [HOSTS] }, { path: HOSTS }),
    rule('only-hosts-use-app', 'app → features', { path: '^main/', pathNot: [HOSTS, APP] }, { path: APP }),
    rule(
      'services-not-features',
      'features → db, git, agents',
      { path: SERVICES },
      { path: '^main/', pathNot: [SERVICES, BASE] },
    ),
    rule('base-is-lowest', 'These are below all the rest of main.', { path: BASE }, { path: '^main/', pathNot: BASE }),
    rule(
      'electron-only-in-its-host',
      'The core is plain Node, and electron-store loads electron.',
      { path: '^(main|shared|renderer)/', pathNot: ['^main/hosts/electron/'] },
      { path: '(^|node_modules/)(electron|electron-store|original-fs)(/|$)' },
    ),
    rule(
      'product-not-tooling',
      'These folders are not shipped.',
      { path: '^(main|shared|renderer)/' },
      { path: '^(testing|scripts|bench|e2e)/' },
    ),
  ],
  options: {
    parser: 'tsc',
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^(out|testing/agents)/' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
      mainFields: ['module', 'main', 'types'],
    },
  },
};
