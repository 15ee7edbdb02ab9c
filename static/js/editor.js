// The Submit page's editor: it saves the draft, asks for tries, and marks problems at their lines.
(() => {
  const SAVE_AFTER_MS = 800, POLL_MS = 500, RETRY_MS = 5000;
  const byId = (id) => document.getElementById(id);
  const form = byId("draft");
  const { source, revision } = form.elements;
  const boxes = [...form.elements.packages];
  let tabLeaves = false, timer, polling, marks = [], requests = Promise.resolve();

  const editor = CodeMirror.fromTextArea(source, {
    mode: "python", theme: "zorlek", indentUnit: 4, lineNumbers: true,
    matchBrackets: true, screenReaderLabel: source.ariaLabel,
    inputStyle: "contenteditable", // screen readers cannot read the default, a hidden textarea
    extraKeys: {
      Tab: () => editor.execCommand(editor.somethingSelected() ? "indentMore" : "insertSoftTab"),
      "Shift-Tab": "indentLess",
      ...Object.fromEntries(["Ctrl", "Cmd"].flatMap((key) => [
        [`${key}-Enter`, () => form.requestSubmit()],
        [`${key}-S`, () => void save()],
        [`${key}-/`, () => editor.toggleComment({ indent: true })],
      ])),
    },
  });
  Object.assign(editor.getInputField(), { role: "textbox", ariaMultiLine: "true", tabIndex: 0 });
  editor.getInputField().setAttribute("aria-describedby", "editor-keys");
  editor.on("keydown", (_, event) => {
    if (event.key === "Tab") event.codemirrorIgnore = tabLeaves;
    else if (event.key !== "Shift") tabLeaves = event.key === "Escape";
  });
  editor.on("blur", () => (tabLeaves = false));

  // Saving

  const content = () => JSON.stringify([editor.getValue(), boxes.filter((box) => box.checked).map((box) => box.value)]);
  let saved = content();

  // Only unsaved text is kept in the browser, so a shared laptop keeps nobody's source.
  function keepUnsaved() {
    try {
      if (content() === saved) localStorage.removeItem(form.dataset.key);
      else localStorage[form.dataset.key] = JSON.stringify([revision.value, content()]);
      return true;
    } catch {
      return content() === saved;
    }
  }

  function restoreUnsaved() {
    let kept;
    try {
      kept = JSON.parse(localStorage[form.dataset.key]);
    } catch {
      return; // nothing is kept, or storage is blocked
    }
    if (kept[1] === saved) return void keepUnsaved();
    const [text, packages] = JSON.parse(kept[1]);
    revision.value = kept[0];
    for (const box of boxes) box.checked = packages.includes(box.value);
    editor.setValue(text);
  }

  function changed() {
    keepUnsaved();
    byId("saved").textContent = "Saving…";
    byId("outdated")?.removeAttribute("hidden");
    clearTimeout(timer);
    timer = setTimeout(save, SAVE_AFTER_MS);
  }

  async function post(url) {
    // CodeMirror reads text from a phone's keyboard or an input method 80 ms after it arrives.
    await new Promise((resolve) => setTimeout(resolve, 100));
    clearTimeout(timer);
    editor.save();
    const sent = content();
    const response = await fetch(url, { method: "POST", body: new FormData(form) }).catch(() => null);
    const answer = (await response?.json().catch(() => null)) ?? {};
    const status = response?.status ?? 503;
    // Signing in again in another tab gives a new CSRF token, so this page's gets a 403.
    byId("signed-out").hidden = ![401, 403].includes(status);
    byId("conflict").hidden = status !== 409;
    byId("keep-mine").value = answer.revision;
    const why = status >= 500 ? "The site is not answering. Your changes are kept in this browser."
      : status > 403 && status !== 409 ? "The draft cannot be saved. Reload the page."
      : status === 400 ? answer.error : answer.refusal;
    Object.assign(byId("refusal"), { textContent: why ?? "", hidden: !why });
    if (status === 200) [revision.value, saved] = [answer.revision, sent];
    if (status >= 500) {
      clearTimeout(timer);
      timer = setTimeout(save, RETRY_MS);
    }
    keepUnsaved();
    byId("saved").textContent = content() === saved ? "Saved" : status === 200 ? "Saving…" : "Not saved";
    return status === 200 && !why;
  }

  // One at a time, since each carries the revision that the last one returned.
  const send = (url) => (requests = requests.then(() => post(url)));
  const save = () => send(form.action);

  editor.on("changes", changed);
  form.addEventListener("change", ({ target }) => boxes.includes(target) && changed());
  addEventListener("beforeunload", (event) => content() !== saved && !keepUnsaved() && event.preventDefault());
  byId("keep-mine").addEventListener("click", ({ target }) => {
    revision.value = target.value;
    save().then(() => editor.focus());
  });
  byId("load-theirs").addEventListener("click", () => {
    saved = content();
    keepUnsaved();
    location.assign(location.pathname);
  });
  for (const other of document.querySelectorAll("form[data-saves-first]")) {
    other.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (!(await save())) return form.querySelector(".callout:not([hidden])").scrollIntoView({ block: "center" });
      if (other.elements.revision) other.elements.revision.value = revision.value;
      other.submit();
    });
  }

  // Trying

  function markProblems() {
    for (const { line, widget, tone } of marks) {
      editor.removeLineClass(line, "background", `line-${tone}`);
      widget.clear();
    }
    marks = [];
    const result = byId("result");
    const isCurrent = result.dataset.revision === revision.value && content() === saved;
    if (byId("outdated")) byId("outdated").hidden = isCurrent;
    for (const remark of result.querySelectorAll("[data-line]")) {
      const { tone } = remark.dataset;
      const line = editor.getLineHandle(Math.min(remark.dataset.line - 1, editor.lastLine()));
      remark.querySelector(":scope > a").addEventListener("click", (event) => {
        event.preventDefault();
        editor.focus();
        editor.setCursor(editor.getLineNumber(line) ?? remark.dataset.line - 1);
        editor.scrollIntoView(null, 100);
      });
      if (!isCurrent || !line) continue;
      const note = Object.assign(document.createElement("div"), {
        className: `line-note ${tone}`, textContent: remark.firstChild.textContent,
      });
      editor.addLineClass(line, "background", `line-${tone}`);
      marks.push({ line, tone, widget: editor.addLineWidget(line, note, { noHScroll: true }) });
    }
    if (marks.length) editor.scrollIntoView({ line: editor.getLineNumber(marks[0].line), ch: 0 }, 100);
  }

  async function showResult() {
    const response = await fetch(form.dataset.result).catch(() => null);
    if (response?.status === 401) return void (byId("signed-out").hidden = false);
    clearTimeout(polling);
    if (!response?.ok) return void (polling = setTimeout(showResult, RETRY_MS));
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const [result, status] = ["result", "next-status"].map((id) => page.getElementById(id));
    // Only a change is written, or a screen reader would say it again at every poll.
    if (byId("try-status").textContent !== status.textContent) byId("try-status").textContent = status.textContent;
    byId("result").replaceWith(result);
    document.dispatchEvent(new Event("chartsadded"));
    markProblems();
    if ("pending" in result.dataset) polling = setTimeout(showResult, POLL_MS);
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await send(form.dataset.try)) showResult();
    else form.querySelector(".callout:not([hidden])").scrollIntoView({ block: "nearest" });
  });

  restoreUnsaved();
  markProblems();
  if ("pending" in byId("result").dataset) showResult();
})();
