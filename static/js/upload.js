// Says that a file is too large before it is sent. The server checks again.
document.addEventListener("change", ({ target }) => {
  const limit = Number(target.dataset?.maxBytes);
  if (!limit) return;
  const size = target.files[0]?.size ?? 0;
  target.setCustomValidity(
    size > limit ? `This file is ${size.toLocaleString("en")} bytes. The limit is ${limit.toLocaleString("en")}.` : "",
  );
  if (size > limit) target.reportValidity();
});
