// What index.html, RequireJS and the build provide.

declare function showFailure(text: string): void;
declare function showFailedDownload(): void;
declare const requirejs: any;
declare const BUILD: { root: string; assets: string; parts: { app: string[]; lessons: string[] } };
