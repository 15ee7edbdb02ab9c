// Replaces each chart's plain SVG with a zoomable uPlot, from the JSON in its data-chart attribute.
(() => {
  const digits = (places) => new Intl.NumberFormat("en", { minimumFractionDigits: places, maximumFractionDigits: places });
  const loose = new Intl.NumberFormat("en", { maximumFractionDigits: 4 });
  // A bot's own values may be of any size.
  const significant = (most) => {
    const [plain, scientific] = ["standard", "scientific"].map((notation) => new Intl.NumberFormat("en", { notation, maximumSignificantDigits: most }));
    return { format: (value) => (value && (Math.abs(value) < 1e-6 || Math.abs(value) >= 1e12) ? scientific : plain).format(value) };
  };
  const formats = {
    significant: { value: significant(8), axis: significant(10) },
    money: { value: digits(2), axis: loose },
    price: { value: digits(4), axis: loose },
    number: { value: new Intl.NumberFormat("en", { maximumFractionDigits: 2 }), axis: loose },
    percent: {
      value: new Intl.NumberFormat("en", { style: "percent", minimumFractionDigits: 2 }),
      axis: new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 3 }),
    },
  };
  const stamp = (ts) => new Date(ts * 1000).toISOString().slice(0, 19).replace("T", " ");
  // For each tick spacing in seconds: its label, then a second line when the year or day changes.
  const timeTicks = [
    [86400 * 28, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
    [86400, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
    [60, "{HH}:{mm}", "\n{D} {MMM}", null, "\n{D} {MMM}", null, null, null, 1],
    [0.001, "{HH}:{mm}:{ss}", "\n{D} {MMM}", null, "\n{D} {MMM}", null, null, null, 1],
  ];
  const plots = new Map();
  // By chart and then by line: its place among the colours, and whether the visitor has hidden it.
  const styles = new Map();
  // By chart: the times that the visitor has zoomed in on, which outlast a refresh.
  const zooms = new Map();

  // A line keeps its style when its chart is redrawn, even if lines were added, removed or reordered.
  function stylesOf(chart, series) {
    const before = styles.get(chart) ?? new Map();
    const names = series.map(({ label }, index) => `${label} ${series.slice(0, index).filter((other) => other.label === label).length}`);
    const taken = names.map((name) => before.get(name)?.place);
    const free = [...names.keys()].filter((place) => !taken.includes(place));
    const current = new Map(names.map((name) => [name, before.get(name) ?? { place: free.shift(), show: true }]));
    styles.set(chart, current);
    return [...current.values()];
  }

  // A canvas cannot read CSS variables, so an element resolves them for the current theme.
  function colour(name, alpha = 1) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.className = `colour-${name}`;
    const [red, green, blue] = getComputedStyle(probe).color.match(/[\d.]+/g);
    probe.remove();
    return `rgba(${red}, ${green}, ${blue}, ${alpha})`;
  }

  function seriesOptions(series, { place, show }, format) {
    const name = series.colour ?? (place % 6) + 1;
    const stroke = colour(name);
    const options = {
      label: series.label, show, stroke, width: 1.75, points: { show: series.values.length === 1 },
      value: (_, value) => (value == null ? "–" : format.value.format(value)),
    };
    if (place >= 6) options.dash = [6, 5];
    if (series.kind === "area") options.fill = colour(name, 0.12);
    if (series.kind === "step") options.paths = uPlot.paths.stepped({ align: 1 });
    if (series.kind === "points") {
      options.paths = () => null;
      options.points = { show: true, size: 6, fill: stroke };
    }
    return options;
  }

  // Left alone, uPlot stretches a single point's axis over years, and a flat line's from 0.
  const timeRange = ({ data: [times] }, from, to) => (times.length > 1 ? [from, to] : [times[0] - 60, times[0] + 60]);
  const valueRange = (_, low, high) => {
    const room = low === high ? Math.abs(low) / 100 || 1 : 0;
    return low == null ? [0, 1] : uPlot.rangeNum(low - room, high + room, 0.1, true);
  };

  function draw(figure) {
    const spec = JSON.parse(figure.dataset.chart);
    const format = formats[spec.format ?? "number"];
    const holder = figure.querySelector(".chart-plot");
    const chart = figure.getAttribute("aria-label");
    const lines = stylesOf(chart, spec.series);
    const noteZoom = ({ scales: { x: { min, max } }, data: [times] }) =>
      zooms.set(chart, min > times[0] || max < times.at(-1) ? { min, max } : {});
    const noteHidden = (plot) => lines.forEach((line, index) => (line.show = plot.series[index + 1].show));
    const axis = {
      stroke: colour("muted"), font: "11px Inter, system-ui, sans-serif",
      grid: { stroke: colour("line", 0.7), width: 1 }, ticks: { show: false },
    };
    const options = {
      width: holder.clientWidth || 300,
      height: spec.height ?? 260,
      tzDate: (ts) => uPlot.tzDate(new Date(ts * 1000), "Etc/UTC"),
      scales: { x: { range: timeRange, ...zooms.get(chart) }, y: { range: valueRange } },
      cursor: spec.group ? { sync: { key: spec.group } } : {},
      hooks: { setSeries: [noteHidden], setScale: [noteZoom] },
      legend: { markers: { fill: (plot, index) => (plot.series[index].dash ? null : plot.series[index].stroke()) } },
      series: [
        { label: "UTC", value: (_, ts) => (ts == null ? "–" : stamp(ts)) },
        ...spec.series.map((series, index) => seriesOptions(series, lines[index], format)),
      ],
      axes: [
        { ...axis, space: 70, size: 40, values: timeTicks },
        {
          ...axis,
          // Ticks fall up to twice this far apart, so even a low chart gets two labels.
          space: (_plot, _axis, _low, _high, height) => Math.min(30, height / 4),
          values: (_, ticks) => ticks.map((tick) => format.axis.format(tick)),
          size: (_, labels) => Math.max(56, ...(labels ?? []).map((label) => 14 + 7 * label.length)),
        },
      ],
    };
    const data = uPlot.join(spec.series.map((series) => [series.x ?? spec.x, series.values]));
    plots.get(figure)?.destroy();
    figure.querySelector(".chart-svg")?.remove();
    plots.set(figure, new uPlot(options, data, holder));
    resizer.observe(holder);
  }

  const resizer = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      const plot = plots.get(target.parentElement);
      const width = target.clientWidth;
      if (plot && width && width !== plot.width) plot.setSize({ width, height: plot.height });
    }
  });

  function drawAll(again) {
    for (const [figure, plot] of plots) {
      if (figure.isConnected) continue;
      resizer.unobserve(figure.querySelector(".chart-plot"));
      plot.destroy();
      plots.delete(figure);
    }
    for (const figure of document.querySelectorAll("figure[data-chart]")) {
      if (again || !plots.has(figure)) draw(figure);
    }
  }

  drawAll(false);
  document.addEventListener("chartsadded", () => {
    zooms.clear(); // they show another run
    drawAll(false);
  });
  document.addEventListener("htmx:afterSwap", () => drawAll(false));
  document.addEventListener("themechange", () => drawAll(true));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll(true));
})();
