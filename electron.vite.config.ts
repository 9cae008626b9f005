import { resolve } from 'node:path';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import type { Plugin } from 'vite';
import { pageScript } from './scripts/build/page-script.ts';
import { preloadViews } from './scripts/build/preload-views.ts';

const inProject = (path: string): string => resolve(import.meta.dirname, path);

/** The notices of the libraries in a bundle, which their licences say must go with it. */
const license = { fileName: 'THIRD-PARTY-NOTICES.md' };

/** Tells Node how to read the bundle, in a package whose own files are modules. */
const asCommonJs: Plugin = {
  name: 'as-commonjs',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' });
  },
};

export default defineConfig({
  main: {
    plugins: [asCommonJs, pageScript()],
    build: {
      // The oldest Node that runs crystalctl, which is older than Electron's.
      target: 'node22.12',
      license,
      rolldownOptions: {
        // Importing one name from a domain's index.ts must not load the whole domain, least of all in the hook.
        treeshake: { moduleSideEffects: [{ test: /[\\/]main[\\/]\w+[\\/]index\.ts$/, sideEffects: false }] },
        output: {
          // CommonJS starts faster: importing a built-in module runs all its getters, and so loads what they stand for.
          format: 'cjs',
          entryFileNames: '[name].js',
          chunkFileNames: 'chunks/[name]-[hash].js',
          // One wider character, even in a comment, doubles a file's size in memory and slows its loading.
          charset: 'ascii',
          comments: false,
          // The bundler renames a class that clashes with a global, and node-fetch knows an AbortSignal only by its name.
          keepNames: true,
        },
        input: {
          desktop: inProject('main/hosts/electron/main.ts'),
          crystalctl: inProject('main/hosts/cli/main.ts'),
          background: inProject('main/hosts/background/main.ts'),
          restarter: inProject('main/hosts/background/restarter.ts'),
          hook: inProject('main/hosts/hook/main.ts'),
          watchdog: inProject('main/base/processes/watchdog.ts'),
          'git-helper': inProject('main/git/run/helper-main.ts'),
        },
      },
    },
  },
  // A sandboxed preload is one CommonJS file that requires nothing but `electron`.
  preload: {
    build: {
      externalizeDeps: false,
      rolldownOptions: {
        input: inProject('main/hosts/electron/preload.ts'),
        output: { format: 'cjs', entryFileNames: 'preload.cjs' },
      },
    },
  },
  renderer: {
    root: inProject('renderer'),
    plugins: [
      react(),
      tailwindcss(),
      preloadViews('/index.html', 'high', ['/draw-window.tsx']),
      preloadViews('/index.html', 'low', ['/SessionColumns.tsx', '/OverviewView.tsx']),
    ],
    worker: { format: 'es' },
    build: {
      // The same files are served to browsers other than Electron's.
      target: 'es2023',
      minify: true,
      license,
      // Nothing is downloaded, and the large chunks are grammars that load on demand.
      chunkSizeWarningLimit: 1500,
      // The content security policy refuses fonts and scripts as data: addresses.
      assetsInlineLimit: 0,
      rolldownOptions: {
        input: {
          index: inProject('renderer/index.html'),
          phone: inProject('renderer/phone.html'),
          'service-worker': inProject('renderer/service-worker/main.ts'),
        },
        // A service worker controls only the paths below its own, and is updated by its address.
        output: { entryFileNames: ({ name }) => (name === 'service-worker' ? '[name].js' : 'assets/[name]-[hash].js') },
      },
    },
  },
});
