// Serves the site's files from the browser's cache.
export {};
