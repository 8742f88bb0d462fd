// What the browser keeps of a participant: their token, and a join or a response that is on its way.
// Each tab has its own record, so that two people's answers never mix. The browser also has the
// latest record whose ending has not been shown, for one who comes back in a new tab.

const KEY = `wugd ${location.pathname}`;

// Where storage is forbidden, all works but resuming.
function read(storage) {
  try {
    return JSON.parse(window[storage].getItem(KEY)) ?? {};
  } catch {
    return {};
  }
}

function write(storage, record) {
  try {
    window[storage].setItem(KEY, JSON.stringify(record));
  } catch {}
}

export const whose = (record) => record.token ?? record.joining?.idempotency_key;
export const inTab = () => read("sessionStorage");
export const inBrowser = () => read("localStorage");
export const keepInTab = (record) => write("sessionStorage", record);

export function keep(record) {
  keepInTab(record);
  write("localStorage", record);
}

/** Only a reload of this tab will find it. */
export function keepEnded(record) {
  keepInTab({ ...record, hasEnded: true });
  if (whose(inBrowser()) === whose(record)) write("localStorage", {});
}
