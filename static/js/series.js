// The admin's choice of series.

// Select2 puts its search box in the place of the labelled select.
django.jQuery(($) => $(".field-series .select2-search__field").attr("aria-label", "Series"));

// Shows how many markets the chosen series bring, whenever they, the preset or a date change.
django.jQuery(($) => {
  const select = document.querySelector("select[data-preview]");
  if (!select) return;
  const row = select.closest(".form-row");
  const preview = row.appendChild(document.createElement("div"));
  preview.id = "series-preview";
  preview.setAttribute("aria-live", "polite");
  let asked = 0;

  async function refresh() {
    const mine = ++asked;
    const preset = select.form.elements.preset;
    row.hidden = Boolean(preset) && !preset.value.startsWith("rolling") && !select.value;
    preview.textContent = select.value ? "Counting their markets…" : "";
    if (!select.value) return;
    const options = { method: "POST", body: new FormData(select.form) };
    const reply = await fetch(select.dataset.preview, options).catch(() => null);
    const html = reply?.ok && !reply.redirected ? await reply.text() : null;
    if (mine !== asked) return;
    if (html === null) {
      preview.textContent = "They could not be counted. Saving checks them too.";
    } else {
      row.querySelector(".errorlist")?.remove();
      preview.innerHTML = html;
    }
  }

  // Select2 announces a change through jQuery alone.
  $(select.form).on("change", "[name=series], [name=preset], [type=datetime-local]", refresh);
  refresh();
});
