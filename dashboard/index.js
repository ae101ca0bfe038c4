// The Attune tab. Stored text only ever becomes React children, which are never parsed as HTML.
(function () {
  "use strict";

  const SDK = window.__HERMES_PLUGIN_SDK__;
  if (!SDK) return;
  const { useState, useEffect, useCallback } = SDK.hooks;
  const { Card, CardHeader, CardTitle, CardContent, Button } = SDK.components;
  const h = SDK.React.createElement;

  const CHART = { width: 300, height: 90, leastDays: 14 };

  function call(path, query, body) {
    const profile = new URLSearchParams(location.search).get("profile") || "";
    const address = `/api/plugins/attune/${path}?${new URLSearchParams({ profile, ...query })}`;
    const headers = { "Content-Type": "application/json" };
    return SDK.fetchJSON(address, body && { method: "POST", headers, body: JSON.stringify(body) });
  }

  const signed = (count) => (count > 0 ? "+" : "") + count.toLocaleString();
  const quiet = (...children) => h("span", { className: "attune-quiet" }, ...children);
  const where = ({ person, chat }) =>
    person === chat ? person : `${person || "unknown sender"} in ${chat}`;

  function age(seconds) {
    if (seconds === null) return "";
    if (seconds < 90) return `${Math.round(seconds)} s ago`;
    if (seconds < 5400) return `${Math.round(seconds / 60)} min ago`;
    return `${Math.round(seconds / 3600)} h ago`;
  }

  function Panel({ id, title, children }) {
    return h(Card, { id },
      h(CardHeader, null, h(CardTitle, null, title)),
      h(CardContent, null, children));
  }

  function Table({ headings, rows }) {
    const row = (tag) => (cells, key) =>
      h("tr", { key }, cells.map((cell, key) => h(tag, { key }, cell)));
    return h("table", { className: "attune-table" },
      h("thead", null, row("th")(headings)),
      h("tbody", null, rows.map(row("td"))));
  }

  function Causes({ kind, scores, cues }) {
    return Object.entries(scores).map(([name, score]) =>
      h("span", { key: name, className: `attune-chip attune-${kind}` },
        `${name} ${score.toFixed(2)}`,
        cues[name] && quiet(" ", cues[name].map((cue) => `“${cue}”`).join(", "))));
  }

  function Turn({ turn }) {
    const timings = Object.entries(turn.timings_ms).map(([part, ms]) => `${part} ${ms}`).join(", ");
    const fate = turn.delivered ? "reached the model" : "not seen in any request";
    return h("li", { className: "attune-turn" },
      h("div", { className: "attune-line" },
        h("span", null, new Date(turn.at * 1000).toLocaleString(), " · ", where(turn)),
        quiet(`${turn.elapsed_ms} ms`, timings && ` (${timings})`)),
      h("div", null,
        h(Causes, { kind: "state", scores: turn.signals, cues: turn.cues }),
        h(Causes, { kind: "topic", scores: turn.topics, cues: turn.cues })),
      turn.note && h("pre", { className: "attune-note" }, turn.note),
      quiet(turn.note ? `${turn.note.length} characters, ${fate}` : "Nothing was added."),
      Object.entries(turn.dropped).map(([name, why]) =>
        h("div", { key: name }, quiet(`Left out: ${name}: ${why}`))));
  }

  function Timeline({ page, onOlder }) {
    return h(Panel, { id: "attune-turns", title: "Turns" },
      page.turns.length === 0 && quiet("No turn is recorded yet."),
      h("ol", null, page.turns.map((turn) => h(Turn, { key: turn.id, turn }))),
      page.more && h(Button, { onClick: onOlder }, "Older turns"));
  }

  function Bars({ days }) {
    const nets = days.map((day) => day.net_tokens);
    const top = Math.max(0, ...nets);
    const scale = CHART.height / (top - Math.min(0, ...nets) || 1);
    const offset = (day) => (Date.parse(day.day) - Date.parse(days[0].day)) / 864e5;
    const step = CHART.width / Math.max(CHART.leastDays, offset(days[days.length - 1]) + 1);
    const viewBox = `0 -1 ${CHART.width} ${CHART.height + 2}`;
    return h("svg", { viewBox, role: "img", "aria-label": "Net tokens saved each day" },
      h("line", { x2: CHART.width, y1: top * scale, y2: top * scale }),
      days.map((day) => h("rect", {
        key: day.day,
        className: day.net_tokens < 0 ? "attune-loss" : "attune-gain",
        x: (offset(day) + 0.1) * step,
        y: (top - Math.max(0, day.net_tokens)) * scale,
        width: step * 0.8,
        height: Math.abs(day.net_tokens) * scale,
      }, h("title", null, `${day.day}: ${signed(day.net_tokens)} over ${day.requests} requests`))));
  }

  function Savings({ overview }) {
    const { days, net_tokens: net, routing_mode: mode } = overview;
    const changed = days.some((day) => day.net_tokens !== 0);
    return h(Panel, { id: "attune-savings", title: "Net tokens saved" },
      h("div", { className: "attune-figure" }, signed(net)),
      changed && h(Bars, { days }),
      quiet(changed
        ? `By day from ${days[0].day}; estimated from the provider's counts. Routing: ${mode}.`
        : `Routing (${mode}) has changed no request in 30 days.`));
  }

  function Misses({ misses }) {
    const rows = misses.map(({ toolset, turns, missed, held }) =>
      [toolset, `${missed} of ${turns}`, held]);
    return h(Panel, { id: "attune-misses", title: "Router misses" },
      rows.length
        ? h(Table, { headings: ["Toolset", "Turns missed", "Calls held"], rows })
        : quiet("No tool has been called yet."));
  }

  function Sources({ sources }) {
    const off = sources.filter(({ state }) => state === "off").map(({ name }) => name);
    const rows = sources.filter(({ state }) => state !== "off").map((source) => [
      source.name,
      h("span", { className: `attune-source-${source.state}` }, source.state),
      source.error || age(source.age_s),
    ]);
    return h(Panel, { id: "attune-sources", title: "Sources" },
      h(Table, { headings: ["Source", "State", "Latest"], rows }),
      off.length > 0 && quiet(`Off: ${off.join(", ")}`));
  }

  function Mutes({ overview, onChange }) {
    const toggle = (path, label) => (entry) =>
      h("label", { key: label(entry), className: "attune-switch" },
        h("input", {
          type: "checkbox",
          role: "switch",
          checked: entry.muted,
          onChange: (event) => onChange(path, { ...entry, muted: event.target.checked }),
        }),
        label(entry));
    return h(Panel, { id: "attune-mutes", title: "Mute" },
      quiet("A person in one chat"),
      h("div", null, overview.chats.map(toggle("chats", where))),
      quiet("A nudge, for everyone"),
      h("div", { className: "attune-columns" },
        overview.states.map(toggle("states", (state) => state.name))));
  }

  function AttunePage() {
    const [overview, setOverview] = useState(null);
    const [page, setPage] = useState({ turns: [], more: false });
    const [error, setError] = useState("");

    const report = (work) => work.then(() => setError(""), (failure) => setError(failure.message));
    const loadOverview = () => call("overview").then(setOverview);
    const refresh = useCallback(
      () => report(Promise.all([loadOverview(), call("turns").then(setPage)])), []);
    const loadOlder = () => report(
      call("turns", { before: page.turns[page.turns.length - 1].id }).then((older) =>
        setPage({ turns: [...page.turns, ...older.turns], more: older.more })));
    const change = (path, entry) => report(call(path, {}, entry).then(loadOverview));
    useEffect(() => { refresh(); }, [refresh, location.search]);

    const problems = [error, ...(overview ? overview.problems : [])].filter(Boolean);
    return h("div", { className: "attune" },
      h("div", { className: "attune-line" },
        quiet("What attune added to each turn. Message text is not stored, beyond the cues."),
        h(Button, { onClick: refresh }, "Refresh")),
      problems.map((problem) => h("p", { key: problem, role: "alert" }, problem)),
      overview && h("div", { className: "attune-layout" },
        h(Timeline, { page, onOlder: loadOlder }),
        h("div", { className: "attune-side" },
          h(Savings, { overview }),
          h(Misses, { misses: overview.misses }),
          h(Sources, { sources: overview.sources }),
          h(Mutes, { overview, onChange: change }))));
  }

  window.__HERMES_PLUGINS__.register("attune", AttunePage);
})();
