// Usage: node compile.mjs PYODIDE FOLDER
// Compiles each .py file in FOLDER to a .pyc beside it. Pyodide does the compiling, because
// bytecode must come from the version of Python that will run it.

import { pathToFileURL } from "node:url";

const [pyodideFolder, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${pyodideFolder}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/bundles", folder);
pyodide.runPython(`
import pathlib, py_compile
for file in pathlib.Path("/bundles").rglob("*.py"):
    bundle, *parts = file.relative_to("/bundles").parts
    # Without its docstrings the standard library is a sixth smaller. Pyodide needs its own.
    is_stripped = bundle == "python_stdlib" and "pyodide" not in parts[0]
    py_compile.compile(
        file, file.with_suffix(".pyc"), "/".join(parts), doraise=True,
        optimize=2 if is_stripped else 0,
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    )
`);
