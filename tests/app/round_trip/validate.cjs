// Prints the issues that Khronos's validator finds in one glTF file, as JSON: node validate.cjs FILE
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

/**
 * @param {string} path
 * @returns {Promise<void>}
 */
async function validate(path) {
  const report = await validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0 });
  console.log(JSON.stringify(report.issues));
}

validate(process.argv[2]);
