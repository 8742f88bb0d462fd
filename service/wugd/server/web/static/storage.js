// What this browser keeps until its user signs out: drafts, and the files that they have chosen.
// Where storage is turned off or full, the pages work without it.

const PREFIX = "draft ";

export function readDraft(name) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

// Null removes it.
export function writeDraft(name, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {}
}

function inFiles(work) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("workbench");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "name" });
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", "readwrite");
      const request = work(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
      opening.result.close();
    };
  }).catch(() => undefined);
}

export async function keptNames() {
  return (await inFiles((files) => files.getAllKeys())) ?? [];
}

export async function keptFile(name) {
  const kept = await inFiles((files) => files.get(name));
  return kept && new File([kept.content], name);
}

export async function keepFile(file) {
  const content = await file.arrayBuffer();
  await inFiles((files) => files.put({ name: file.name, content }));
}

export async function forgetFile(name) {
  writeDraft(`reading ${name}`, null);
  await inFiles((files) => files.delete(name));
}

export async function forgetAll() {
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  } catch {}
  await inFiles((files) => files.clear());
}
