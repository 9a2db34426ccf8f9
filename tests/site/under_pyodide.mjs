// node under_pyodide.mjs PYTHON_FOLDER_OF_A_SITE WORK_FOLDER SCRIPT
// Runs a Python script on a site's own files. The work folder is its present directory.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [python, work, script] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${python}/pyodide.js`));
const pyodide = await loadPyodide({ packages: ["numpy", "widgets", "backprop_lab"] });
pyodide.mountNodeFS("/work", work);
pyodide.FS.chdir("/work");
pyodide.runPython(readFileSync(script, "utf8"));
