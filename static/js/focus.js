// Keeps keyboard focus when a page refreshes itself. htmx does so only where there is an id.
(() => {
  const linksTo = (href) => [...document.links].filter((link) => link.href === href);
  let focused = null;

  document.addEventListener("htmx:beforeSwap", () => {
    const link = document.activeElement;
    focused = link?.href ? { href: link.href, index: linksTo(link.href).indexOf(link) } : null;
  });
  document.addEventListener("htmx:afterSwap", () => {
    if (focused && document.activeElement === document.body) linksTo(focused.href)[focused.index]?.focus({ preventScroll: true });
  });
})();
