// Declares the global names that app.html.j2, RequireJS, JupyterLite and the build provide.

declare function showFailure(text: string): void;
declare function showFailedDownload(): void;
declare function showStage(text: string | null, share?: number): void;
declare const requirejs: any;
declare const BUILD: {
  root: string;
  assets: string;
  hashes: Record<string, string>;
  parts: { app: string[]; lessons: string[] };
};
declare const SIZES: Record<string, number>;

interface Window {
  jupyterapp?: any;
  ownWork?: { whereItIsKept: () => string; downloadAll: () => Promise<string> };
}
