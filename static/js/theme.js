// Loaded before the page is drawn, so that a chosen theme never flashes the other one.
(() => {
  const root = document.documentElement;
  root.classList.add("scripted");
  try {
    if (localStorage.theme) root.dataset.theme = localStorage.theme;
  } catch {
    // Storage is blocked: follow the system's theme.
  }

  document.addEventListener("click", (event) => {
    if (!event.target.closest("button.theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    document.dispatchEvent(new Event("themechange"));
    try {
      localStorage.theme = root.dataset.theme;
    } catch {
      // The choice lasts for this page only.
    }
  });
})();
