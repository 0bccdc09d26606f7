"use strict";
// Every text from the run reaches the page through textContent or a property, and never as markup.

const timelines = JSON.parse(document.getElementById("timelines").textContent);
const matrix = document.getElementById("matrix");
const filters = document.getElementById("filters");
const KINDS = {
  request: "request",
  "request refused": "refused",
  fault: "fault",
  change: "change",
  delivery: "sent to a component",
};
const LEAST_GAP = 12; // Pixels, before the chart is stretched to fit.
const LONGEST_GAP = 90;
const TICK_GAP = 70;

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function filter() {
  const words = filters.elements.search.value.toLowerCase().split(/\s+/);
  const suite = filters.elements.suite.value;
  const column = Number(filters.elements.target?.value || 0);
  const verdicts = [...filters.querySelectorAll("input:checked")].map((box) => box.value);
  for (const row of matrix.rows) {
    for (const cell of row.cells) cell.hidden = column > 0 && cell.cellIndex > 0 && cell.cellIndex !== column;
  }
  const rows = [...matrix.tBodies[0].rows];
  for (const row of rows) {
    const text = row.cells[0].textContent.toLowerCase();
    row.hidden = !(
      (!suite || row.dataset.suite === suite) &&
      words.every((word) => text.includes(word)) &&
      [...row.cells].some((cell) => !cell.hidden && verdicts.includes(cell.dataset.verdict))
    );
  }
  filters.elements.count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} tests`;
}

// A test is bursts of a few milliseconds between waits of seconds, so gaps grow only with their logarithm.
function axisFor(moments) {
  const places = new Map();
  let x = 0;
  let before;
  for (const moment of [...new Set(moments)].sort((a, b) => a - b)) {
    if (before !== undefined) x += Math.min(LEAST_GAP + 12 * Math.log1p((moment - before) * 100), LONGEST_GAP);
    places.set(moment, x);
    before = moment;
  }
  return { places, width: x || 1, percent: (moment) => (100 * places.get(moment)) / (x || 1) };
}

function drawLanes(chart, { events, failedAt }, choose) {
  const ends = events.filter((event) => event.kind !== "request").map((event) => event.until);
  const axis = axisFor([...events.map((event) => event.at), ...ends, failedAt].filter((at) => at !== undefined));
  const lanes = add(chart, "div", "lanes");
  lanes.style.width = `${axis.width + 174}px`;
  const lane = (name, className) => {
    const row = add(lanes, "div", `lane ${className}`);
    add(row, "div", "name", name).title = name;
    return add(row, "div", "track");
  };
  const rank = (name) => (name === "steps" ? 0 : name.startsWith("pod ") ? 1 : 2);
  const names = [...new Set(events.map((event) => event.lane))].sort((a, b) => rank(a) - rank(b));
  const tracks = new Map(names.map((name) => [name, lane(name, rank(name) ? "" : "steps")]));
  const marks = events.map((event, index) => {
    const className = `mark ${event.kind}${event.refused ? " refused" : ""}`;
    const mark = add(tracks.get(event.lane), "button", className, event.kind === "step" ? event.text : "");
    mark.title = mark.ariaLabel = `${event.at.toFixed(3)}s  ${event.text}`;
    mark.style.left = `${axis.percent(event.at)}%`;
    if (event.kind !== "request" && event.until !== undefined) {
      mark.style.width = `${axis.percent(event.until) - axis.percent(event.at)}%`;
    }
    mark.addEventListener("click", () => choose(index));
    return mark;
  });
  const ticks = lane("seconds", "axis");
  const gap = (TICK_GAP * axis.width) / ticks.clientWidth;
  let last = -Infinity;
  for (const [moment, x] of axis.places) {
    const isClear = failedAt === undefined || Math.abs(x - axis.places.get(failedAt)) > gap;
    if (x - last < gap || !isClear) continue;
    add(ticks, "span", "tick", moment.toFixed(3)).style.left = `${axis.percent(moment)}%`;
    last = x;
  }
  if (failedAt !== undefined) {
    const line = add(add(lanes, "div", "moment"), "div", "failed-at");
    line.style.left = `${axis.percent(failedAt)}%`;
    add(line, "span", "", "failed");
    chart.scrollLeft = line.offsetLeft + 240 - chart.clientWidth;
  }
  return marks;
}

function listEvents(box, { events, failedAt }, choose) {
  const table = add(box, "table");
  const line = (className, at, ...texts) => {
    const row = add(table, "tr", className);
    for (const text of [`${at.toFixed(3)}s`, ...texts]) add(row, "td", "", text);
    return row;
  };
  const rows = events.map((event, index) => {
    const row = line(`${event.kind}${event.refused ? " refused" : ""}`, event.at, event.kind, event.text);
    row.addEventListener("click", () => choose(index));
    return row;
  });
  if (failedAt !== undefined) {
    const row = line("failure", failedAt, "failed", "the test failed here");
    table.insertBefore(row, rows[events.findIndex((event) => event.at > failedAt)] ?? null);
    box.scrollTop = row.offsetTop + 80 - box.clientHeight;
  }
  return rows;
}

function draw(holder) {
  const timeline = timelines[holder.dataset.index];
  if (!timeline?.events || holder.firstChild) return;
  add(holder, "h3", "", "Timeline");
  const chart = add(holder, "div", "chart");
  const legend = add(holder, "p", "legend", "Long waits are drawn short.");
  for (const [kind, meaning] of Object.entries(KINDS)) {
    add(legend, "span", `mark ${kind}`);
    legend.append(meaning);
  }
  if (timeline.dropped) add(holder, "p", "quiet", `${timeline.dropped} events are left out.`);
  const choose = (index) => {
    for (const chosen of holder.querySelectorAll(".chosen")) chosen.classList.remove("chosen");
    for (const part of [marks[index], rows[index]]) {
      part.classList.add("chosen");
      part.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  };
  const marks = drawLanes(chart, timeline, choose);
  const rows = listEvents(add(holder, "div", "events"), timeline, choose);
}

function show() {
  matrix.querySelector(".chosen")?.classList.remove("chosen");
  const section = /^#result-\d+$/.test(location.hash) && document.querySelector(location.hash);
  if (!section) return;
  matrix.querySelector(`a[href="${location.hash}"]`).closest("tr").classList.add("chosen");
  draw(section.querySelector(".timeline"));
}

for (const kind of ["input", "change"]) filters.addEventListener(kind, filter);
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", show);
// A section has no size before it is the page's target.
addEventListener("load", show);
filter();
