// Adds local time beside each deadline and keeps countdowns running.
(() => {
  const local = new Intl.DateTimeFormat(undefined, {
    month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short",
  });

  function relative(milliseconds) {
    const seconds = Math.floor(Math.abs(milliseconds) / 1000);
    const days = Math.floor(seconds / 86400);
    const hours = Math.floor(seconds / 3600) % 24;
    const minutes = Math.floor(seconds / 60) % 60;
    if (milliseconds <= 0) {
      const past = days ? `${days} d` : hours ? `${hours} h` : minutes ? `${minutes} min` : `${seconds} s`;
      return `${past} ago`;
    }
    if (days) return `in ${days} d ${hours} h`;
    return hours ? `in ${hours} h ${minutes} min` : `in ${minutes} min ${seconds % 60} s`;
  }

  function update() {
    for (const slot of document.querySelectorAll("[data-local]:empty")) {
      const at = new Date(slot.dataset.local);
      if (at.getTimezoneOffset()) slot.textContent = `(${local.format(at)})`;
    }
    for (const time of document.querySelectorAll("time[data-relative]")) {
      const text = relative(new Date(time.dateTime) - Date.now());
      if (time.textContent !== text) time.textContent = text;
    }
  }

  update();
  setInterval(update, 1000);
  document.addEventListener("htmx:afterSwap", update);
})();
