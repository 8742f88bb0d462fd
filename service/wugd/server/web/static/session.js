// The session's cookie is sent only under a secret path, which sessions.py explains. That path is
// kept in this origin's storage and out of the address bar, so an address can be shared.
// This is not a module, so that the sign-in page leaves before it is drawn.
{
  const ROOT = /\/workbench(\/~[^/]*)?/;
  const { pathname, search, hash } = location;
  const { state } = document.currentScript.dataset;

  // With storage turned off, links still work, and a reload asks for a key.
  function kept(path) {
    try {
      if (path) localStorage.setItem("session", path);
      return localStorage.getItem("session");
    } catch {}
  }

  // As of the latest sign-in, which may have been in another tab.
  window.inSession = (url) => url.replace(ROOT, (root) => kept() ?? root);
  window.showAddress = (url) => history.replaceState(null, "", url.replace(ROOT, "/workbench"));

  if (state === "signed-in") kept(pathname.match(ROOT)[0]);
  if (state === "sign-in" && inSession(pathname) !== pathname) {
    location.replace(inSession(pathname) + search + hash);
  } else {
    showAddress(pathname + search + hash);
  }
}
