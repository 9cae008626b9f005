import type { Plugin } from 'vite';

/** Makes `page` fetch these lazy modules with itself, and all that they import, without running them. */
export const preloadViews = (page: string, fetchpriority: 'high' | 'low', modules: string[]): Plugin => ({
  name: 'preload-views',
  apply: 'build',
  transformIndexHtml(html, { path, bundle = {} }) {
    if (path !== page) return;
    const chunks = Object.values(bundle).filter((file) => file.type === 'chunk');
    const files = new Set(
      modules.map((module) => {
        const chunk = chunks.find(({ moduleIds }) => moduleIds.some((id) => id.endsWith(module)));
        if (!chunk) throw new Error(`No chunk holds ${module}.`);
        return chunk.fileName;
      }),
    );
    for (const file of files) {
      for (const imported of chunks.find(({ fileName }) => fileName === file)?.imports ?? []) files.add(imported);
    }
    return [...files]
      .filter((file) => !html.includes(file))
      .map((file) => ({
        tag: 'link',
        attrs: { rel: 'modulepreload', crossorigin: true, fetchpriority, href: `./${file}` },
        injectTo: 'head',
      }));
  },
});
