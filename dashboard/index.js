// The Attune tab. Stored text only ever becomes React children, which are never parsed as HTML.
(function () {
  "use strict";

  const SDK = window.__HERMES_PLUGIN_SDK__;
  if (!SDK) return;
  const { useState, useEffect, useRef, useContext, createContext } = SDK.hooks;
  const { Card, CardHeader, CardTitle, CardContent } = SDK.components;
  const h = SDK.React.createElement;

  const PAGE_TURNS = 25;
  const LISTED_PEOPLE = 20;
  const LISTED_HOLDS = 5;
  const CHART_LEAST_DAYS = 14;
  const TYPING_PAUSE_MS = 250;
  const DAY_MS = 864e5;

  const VIEWS = ["Summary", "People", "Turns", "Settings"];
  const KINDS = {
    noted: "With a note",
    "": "All turns",
    persists: "Failed attempts",
    markers: "Markers resolved",
    failed: "Errors in attune",
  };
  const SOURCE_STATES = {
    ok: "working",
    failing: "failing",
    limited: "waiting out a rate limit",
    unused: "on, not used yet",
  };
  // What each built-in source adds, and what follows `set context_sources.` to turn it on.
  const SOURCES = {
    time: ["the local time and zone", "time true"],
    system: ["this machine's load, disks and battery", "system true"],
    activity: ["recent work in your repository", "activity true"],
    calendar: ["your events", "calendar.urls FILE_OR_ADDRESS"],
    weather: ["the forecast", "weather.place TOWN"],
    health: ["sleep and recovery, from a wearable"],
    notifications: ["GitHub and unread mail"],
    skills: ["an installed skill that fits", "skills true"],
    recall: ["passages from earlier conversations", "recall true"],
  };
  const LABELS = {
    persists: "still failing",
    ignored: "request ignored",
    stop: "told to stop",
  };

  /** `call`, `overview`, `setOverview`, `command`, and `refreshes`, which Refresh counts up. */
  const Tab = createContext(null);

  // Wording

  const label = (name) => LABELS[name] || name.replaceAll("_", " ");
  const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
  const percent = (share) => `${Math.round(share * 100)}%`;
  const when = (at) =>
    new Date(at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const keyOf = ({ person, chat }) => JSON.stringify([person, chat]);

  function money(usd) {
    const digits = usd !== 0 && Math.abs(usd) < 0.1 ? 4 : 2;
    return usd.toLocaleString("en-US", {
      style: "currency", currency: "USD", minimumFractionDigits: digits,
    });
  }

  /** Money where it is known and not covered by a subscription, and otherwise tokens. */
  const amount = (net) => (net.net_usd ? money(net.net_usd) : counted(net.net_tokens, "token"));

  function age(seconds) {
    if (seconds < 90) return "just now";
    if (seconds < 5400) return `${Math.round(seconds / 60)} min ago`;
    return `${Math.round(seconds / 3600)} h ago`;
  }

  function who({ person, chat }, names) {
    if (person === "local") return "You (local)";
    const name = names.people[person] || person || "Unknown sender";
    const place = names.chats[chat] || chat;
    return !chat || chat === person || place === name ? name : `${name} in ${place}`;
  }

  function leftOut(name, why) {
    if (name === "everything") return `No note: ${why}.`;
    if (name === "private sources") {
      return "Private sources were withheld: they are only for an owner, in a one-to-one chat.";
    }
    const [, state] = name.match(/^nudge:(.*)/) || [];
    const [, source] = name.match(/^source (.*)/) || [];
    const what = state ? `the “${label(state)}” nudge` : source ? `the ${source} source` : name;
    if (why.startsWith("failed: ")) return `Error in ${what}: ${why.replace("failed: ", "")}`;
    const reason = why
      .replace("turned off in signals.disabled", "it is muted in Settings")
      .replace(/^conflicts with (.*)/, (_, rival) => `it conflicts with “${label(rival)}”`)
      .replace("no room within budget_chars", "the note was full");
    return `Left out: ${what}; ${reason}.`;
  }

  /** Hermes throws the status and the body as one string. */
  function causeOf(failure) {
    const [, status, body] = failure.message.match(/^(\d{3}): (.*)/s) || [];
    if (!status) return "the dashboard's server did not answer";
    try {
      const { detail } = JSON.parse(body);
      return Array.isArray(detail) ? detail.map((each) => each.msg).join("; ") : detail;
    } catch {
      return `the server answered ${status}; \`hermes logs errors\` has the details`;
    }
  }

  // Parts

  const quiet = (...children) => h("p", { className: "attune-quiet" }, ...children);
  const line = (...children) => h("div", { className: "attune-line" }, ...children);
  const code = (text) => h("code", { key: text }, text);
  const alert = (...children) => h("p", { role: "alert" }, ...children);
  const button = (text, onClick, more) => h("button", { type: "button", onClick, ...more }, text);

  function Panel({ id, title, children }) {
    return h(Card, { id: `attune-${id}` },
      h(CardHeader, null, h(CardTitle, null, title)),
      h(CardContent, null, h("div", { className: "attune-stack" }, children)));
  }

  function Table({ headings, rows }) {
    const row = (tag) => (cells, key) =>
      h("tr", { key }, cells.map((cell, key) => h(tag, { key }, cell)));
    return h("table", null,
      h("thead", null, row("th")(headings)),
      h("tbody", null, rows.map(row("td"))));
  }

  /** Runs a request for one control, so that its failure can be shown beside it. */
  function useAction(lead) {
    const [{ busy, error }, setState] = useState({});
    const shown = useRef(null);
    useEffect(() => { shown.current?.scrollIntoView({ block: "nearest" }); }, [error]);
    const run = (work) => {
      setState({ busy: true });
      return work.then(() => setState({}), (failure) => setState({ error: causeOf(failure) }));
    };
    const failure = error && h("p", { role: "alert", ref: shown }, `${lead}: ${error}`);
    return { run, busy, failure };
  }

  /** Changes one entry in place. A reload could move the rows under the pointer. */
  function usePatch(list) {
    const { setOverview } = useContext(Tab);
    return (isIt, change) => setOverview((old) => ({
      ...old, [list]: old[list].map((each) => (isIt(each) ? { ...each, ...change } : each)),
    }));
  }

  function Switch({ list, entry, name, text }) {
    const { call } = useContext(Tab);
    const patch = usePatch(list);
    const { run, failure } = useAction("Not saved");
    const [wanted, setWanted] = useState(null);
    const saves = useRef(Promise.resolve());
    const isIt = (each) => each.name === entry.name && keyOf(each) === keyOf(entry);
    const onChange = ({ target: { checked: muted } }) => {
      setWanted(muted);
      // In order, so that of two quick clicks the second one stays.
      const save = saves.current = run(saves.current
        .then(() => call(list, {}, { ...entry, muted }))
        .then(() => patch(isIt, { muted })));
      save.then(() => save === saves.current && setWanted(null));
    };
    return h("div", null,
      h("label", { className: "attune-switch" },
        h("input", {
          type: "checkbox", role: "switch", "aria-label": `Mute ${name}`, onChange,
          checked: wanted ?? entry.muted,
        }),
        text),
      failure);
  }

  // Summary

  function Notices() {
    const { overview, command } = useContext(Tab);
    const { enabled, damaged, problems } = overview;
    return [
      !enabled && alert("attune is not enabled in this profile, so it prepares no turn here. ",
        "Install it there if need be, run ", code(command("plugins enable attune")),
        ", and restart Hermes."),
      damaged.length > 0 && alert(
        `A damaged store was set aside as ${damaged.join(", ")} in the profile's attune folder. `,
        "Mutes, time zones and rules were restored, as far as they could be read; earlier turns ",
        "and savings were not. Delete that file to end this notice."),
      ...problems.map((problem) => alert(problem)),
    ].map((notice, key) => notice && SDK.React.cloneElement(notice, { key }));
  }

  function Welcome() {
    return h(Panel, { id: "welcome", title: "No turns yet" },
      h("p", null, "Talk to Hermes as usual, then press Refresh. Some things to try:"),
      h("ul", { className: "attune-tips" },
        h("li", null, "State a rule, such as ", code("never push without asking"),
          ". attune keeps it, and holds a tool call that would break it."),
        h("li", null, "Say ", code("still failing"), " after a fix. The model is asked for ",
          "evidence before it tries again."),
        h("li", null, "Describe a word you cannot recall in a marker, such as ",
          code("{{that git command to find the bad commit}}"), "."),
        h("li", null, "Turn on your calendar or the weather, under Sources below.")));
  }

  function savingTile(report) {
    if (!report) return ["…", "Saved by shorter tool lists"];
    const { estimated_saving: saving, estimated_replay: replay, recommendation } = report;
    const could = replay?.outcomes.find((each) => each.fallback === recommendation.fallback);
    if (saving.conversations) {
      return [amount(saving), `${saving.net_tokens < 0 ? "Lost" : "Saved"} by routing`];
    }
    if (could?.net_tokens > 0) return [amount(could), "Could have been saved by routing"];
    return ["–", "Nothing saved by routing yet"];
  }

  function Tiles({ report, show }) {
    const { counts, retention_days: days } = useContext(Tab).overview;
    const toSavings = () => document.getElementById("attune-savings").scrollIntoView();
    const tiles = [
      [counts.rules, "Rules kept", () => show("People")],
      [counts.held, "Calls held for breaking a rule", () => show("People")],
      [counts.persists, "Failed attempts noticed", () => show("Turns", { kind: "persists" })],
      [counts.markers, "Messages with markers resolved", () => show("Turns", { kind: "markers" })],
      [...savingTile(report), toSavings],
    ];
    return h("div", { id: "attune-done", className: "attune-stack" },
      h("div", { className: "attune-tiles" }, tiles.map(([figure, text, onClick], key) =>
        button([h("strong", { key }, figure.toLocaleString()), text], onClick, { key }))),
      quiet(`Turns are kept for ${counted(days, "day")}. ${counts.noted.toLocaleString()} of them `
        + "got a note."));
  }

  function Chart({ days }) {
    const inMoney = days.some((day) => day.net_usd);
    const value = (day) => (inMoney ? day.net_usd || 0 : day.net_tokens);
    const written = inMoney ? money : (tokens) => tokens.toLocaleString();
    const top = Math.max(0, ...days.map(value));
    const bottom = Math.min(0, ...days.map(value));
    const y = (height) => (100 * (top - height)) / (top - bottom || 1);
    const last = Date.parse(days.at(-1).day);
    const first = Math.min(Date.parse(days[0].day), last - (CHART_LEAST_DAYS - 1) * DAY_MS);
    const step = 100 / ((last - first) / DAY_MS + 1);
    const date = (ms) =>
      new Date(ms).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" });
    const ends = (className, ...texts) =>
      h("div", { className }, texts.map((text, key) => h("span", { key }, text)));
    const title = `${inMoney ? "Dollars" : "Tokens"} saved each day`;
    return h("figure", { className: "attune-chart" },
      h("figcaption", { className: "attune-quiet" }, title),
      ends("attune-values", written(top), written(bottom)),
      h("svg", { role: "img", "aria-label": title },
        h("line", { x2: "100%", y1: `${y(0)}%`, y2: `${y(0)}%` }),
        days.map((day) => h("rect", {
          key: day.day,
          className: value(day) < 0 ? "attune-loss" : "attune-gain",
          x: `${((Date.parse(day.day) - first) / DAY_MS + 0.1) * step}%`,
          y: `${y(Math.max(0, value(day)))}%`,
          width: `${step * 0.8}%`,
          height: `${y(0) - y(Math.abs(value(day)))}%`,
        }, h("title", null,
          `${day.day}: ${written(value(day))} over ${counted(day.requests, "request")}`)))),
      ends("attune-dates", date(first), date((first + last) / 2), date(last)));
  }

  function Savings({ report }) {
    const { command } = useContext(Tab);
    const { mode, estimated_saving: saving, estimated_replay: replay } = report;
    const { changes, reason } = report.recommendation;
    const misses = report.misses.length ? report.misses : replay?.misses || [];
    const modes = {
      off: "It is off.",
      observe: "It is only watching now (observe), and changes no request.",
      hint: "It only names likely tools now (hint), and shortens nothing.",
      narrow: "It is on (narrow). Only conversations begun since then are shortened; "
        + "earlier ones keep their full list, and their cache.",
    };
    const plans = { full_surface: "when the first message is clear", fold: "in every conversation" };
    return h(SDK.React.Fragment, null,
      h("p", null, "Routing shortens the list of tools that goes with every request. ", modes[mode]),
      saving.conversations > 0 && h("p", null,
        `Net saving in ${counted(report.days, "day")}: `, h("strong", null, amount(saving)),
        `, ${percent(saving.share)} of the cost of ${counted(saving.conversations, "conversation")}.`),
      saving.conversations > 0 && h(Chart, { days: report.by_day }),
      replay && h(Table, {
        headings: [
          `On ${counted(replay.conversations, "earlier conversation")}, shortening`,
          "would save", "of input cost",
        ],
        rows: replay.outcomes.map((each) =>
          [plans[each.fallback], amount(each), percent(each.share)]),
      }),
      !replay && !saving.conversations && quiet(`No estimate yet: ${report.why_no_replay}.`),
      h("p", null, Object.keys(changes).length ? "Recommended, as " : "Nothing to change: ",
        `${reason}.`),
      Object.entries(changes).map(([key, value]) =>
        h("p", { key }, code(command(`attune set routing.${key} ${value}`)))),
      quiet("Estimates, at the prices in Hermes' own table. ",
        report.unpriced_models.length > 0 && `The price of ${report.unpriced_models.join(", ")} `
          + "is unknown, so it counts in tokens only."),
      misses.length > 0 && h("details", { id: "attune-misses" },
        h("summary", null, "Tools that routing did not foresee"),
        quiet("A shortened tool that was not foreseen costs one more request, to read its manual."),
        h(Table, {
          headings: ["Toolset", "Turns not foreseen", "Extra requests"],
          rows: misses.map((each) => [each.toolset, `${each.missed} of ${each.turns}`, each.held]),
        })));
  }

  function Source({ source }) {
    const { call, command } = useContext(Tab);
    const { name, state, error, age_s: seconds } = source;
    const patch = usePatch("sources");
    const { run, busy, failure } = useAction("Not checked");
    const check = () => run(call(`sources/${name}/check`, {}, {}).then((result) =>
      patch((each) => each.name === name, { ...result, untried: false })));
    useEffect(() => { if (source.untried) check(); }, [source.untried]);
    const mend = SOURCES[name]?.[1]?.includes(".")
      ? ["run ", code(command(`attune set context_sources.${SOURCES[name][1]}`))]
      : ["change its settings, under context_sources in config.yaml"];
    return h("li", null,
      line(
        h("span", null, h("strong", null, name), " ",
          h("span", { className: `attune-status attune-${state}` },
            busy ? "checking…" : SOURCE_STATES[state]),
          state === "ok" && seconds !== null && `, answered ${age(seconds)}`),
        button("Check now", check, { disabled: busy, "aria-label": `Check ${name} now` })),
      error && h("p", null, error),
      state === "failing" && quiet("Mend the cause, or ", ...mend, ". Then check again."),
      failure);
  }

  function Sources() {
    const { overview: { sources }, command } = useContext(Tab);
    const off = sources.filter(({ state }) => state === "off");
    const turnOn = (name) => {
      if (!SOURCES[name]) return "Set its `enabled` to true in config.yaml.";
      const setting = SOURCES[name][1];
      return code(command(setting ? `attune set context_sources.${setting}` : "attune setup"));
    };
    return h(Panel, { id: "sources", title: "Sources" },
      quiet("A source adds a fact to the note when a message calls for it."),
      h("ul", { className: "attune-rows" }, sources.map((source) =>
        source.state !== "off" && h(Source, { key: source.name, source }))),
      off.length > 0 && h("details", null,
        h("summary", null, `Turn on more: ${off.map(({ name }) => name).join(", ")}`),
        h("ul", { className: "attune-rows" }, off.map(({ name }) => h("li", { key: name },
          h("p", null, h("strong", null, name), SOURCES[name] && `: ${SOURCES[name][0]}`),
          turnOn(name))))));
  }

  function Summary({ show }) {
    const { call, overview, refreshes } = useContext(Tab);
    const [report, setReport] = useState(null);
    const { run, failure } = useAction("The savings could not be worked out");
    useEffect(() => { run(call("report").then(setReport)); }, [refreshes]);
    return h("div", { className: "attune-stack" },
      overview.has_turns || overview.counts.rules ? h(Tiles, { report, show }) : h(Welcome),
      h("div", { className: "attune-halves" },
        h(Sources),
        h(Panel, { id: "savings", title: "Savings" },
          failure || (report ? h(Savings, { report }) : quiet("Working it out…")))));
  }

  // People

  function Rule({ rule }) {
    const { call, setOverview } = useContext(Tab);
    const { run, busy, failure } = useAction("Not dropped");
    const [asking, setAsking] = useState(false);
    const drop = () => run(call(`rules/${rule.id}/drop`, {}, {}).then(() => setOverview((old) => ({
      ...old,
      rules: old.rules.filter(({ id }) => id !== rule.id),
      counts: { ...old.counts, rules: old.counts.rules - 1 },
    }))));
    const where = rule.where.replace(/^for all your/, "for all their")
      .replace(/^for this/, "for one");
    // Keep takes the place of Drop, so that a double click drops nothing.
    const buttons = asking
      ? [button("Drop for good", drop, { key: 1, disabled: busy }),
        button("Keep", () => setAsking(false), { key: 0 })]
      : [button("Drop", () => setAsking(true), { key: 0 })];
    return h("li", { className: "attune-rule" },
      line(
        h("div", null, `“${rule.quote}”`, quiet(`Rule ${rule.id}, ${where}; ${rule.effect}`)),
        h("div", { className: "attune-buttons" }, buttons)),
      failure);
  }

  function Person({ entry, rules, held, show }) {
    const name = who(entry, useContext(Tab).overview.names);
    const { person, chat } = entry;
    const hold = (each, key) => h("li", { key, className: "attune-quiet" },
      `${when(each.at)}: ${each.way === "ask" ? "asked before" : "held"} a call to ${each.tool}, `
      + `for “${each.rule}”`);
    const ids = person === chat ? person : `${person} in ${chat}`;
    return h("li", null,
      line(
        h("div", null, h("strong", null, name), person !== "local" && ids !== name && quiet(ids)),
        "muted" in entry && h("div", { className: "attune-buttons" },
          button("See turns", () => show("Turns", { person, chat, kind: "" })),
          h(Switch, { list: "chats", entry, name, text: "Mute" }))),
      h("ul", { className: "attune-under" },
        rules.map((rule) => h(Rule, { key: rule.id, rule })),
        held.slice(0, LISTED_HOLDS).map(hold),
        held.length > LISTED_HOLDS && h("li", null, h("details", null,
          h("summary", null, "Earlier held calls"),
          h("ul", null, held.slice(LISTED_HOLDS).map(hold))))));
  }

  /** The order depends on nothing that a click changes. */
  function inOrder(entries, names) {
    const rank = (entry) => (entry.person === "local" ? "" : who(entry, names));
    return [...entries].sort((one, other) => rank(one).localeCompare(rank(other)));
  }

  function People({ show }) {
    const { chats, rules, held, names } = useContext(Tab).overview;
    const [words, setWords] = useState("");
    const [listed, setListed] = useState(LISTED_PEOPLE);
    const entries = new Map(chats.map((entry) => [keyOf(entry), { entry, rules: [], held: [] }]));
    // A lasting rule that was made in private names no chat.
    const rowOf = ({ person, chat }) => {
      const own = chats.filter((each) => each.person === person).map((each) => each.chat);
      const entry = { person, chat: chat || (own.includes(person) ? person : own[0] || person) };
      if (!entries.has(keyOf(entry))) entries.set(keyOf(entry), { entry, rules: [], held: [] });
      return entries.get(keyOf(entry));
    };
    rules.forEach((rule) => rowOf(rule).rules.push(rule));
    held.forEach((call) => rowOf(call).held.push(call));
    const found = inOrder([...entries.values()].map(({ entry }) => entry), names).filter((entry) =>
      `${who(entry, names)} ${keyOf(entry)}`.toLowerCase().includes(words.trim().toLowerCase()));
    return h(Panel, { id: "people", title: "People" },
      quiet("Each person in each chat, with their rules and the tool calls that were held for ",
        "breaking one. Muted, they get no note there, and their rules are not checked."),
      h("input", {
        type: "search", placeholder: "Find a name or id", "aria-label": "Find a name or id",
        value: words, onChange: (event) => setWords(event.target.value),
      }),
      h("ul", { className: "attune-rows" }, found.slice(0, listed).map((entry) =>
        h(Person, { key: keyOf(entry), ...entries.get(keyOf(entry)), show }))),
      found.length === 0 && quiet("Nobody matches."),
      found.length > listed && button(`Show all ${found.length}`, () => setListed(Infinity)));
  }

  // Turns

  function Turn({ turn }) {
    const { names } = useContext(Tab).overview;
    const chips = (kind, scores) => Object.entries(scores).map(([name, score]) => {
      const phrases = (turn.cues[name] || []).map((cue) => `“${cue}”`);
      return h("span", { key: name, className: `attune-chip attune-${kind}` },
        h("strong", null, kind === "topic" && "topic: ", `${label(name)} ${percent(score)} `),
        [...phrases, ...(turn.evidence[name] || [])].join(", "));
    });
    const timings = Object.entries(turn.timings_ms).map(([part, ms]) => `${part} ${ms} ms`);
    const fate = turn.delivered ? "reached the model" : "was not seen in any request";
    return h("li", null,
      line(
        h("span", { title: `${turn.person} in ${turn.chat}` }, h("strong", null, who(turn, names))),
        h("span", { className: "attune-quiet", title: timings.join(", ") },
          `${when(turn.at)} · prepared in ${Math.max(1, Math.round(turn.elapsed_ms))} ms`)),
      h("div", null,
        chips("state", { ...turn.pushback, ...turn.signals }), chips("topic", turn.topics)),
      turn.note && h("pre", null, turn.note),
      turn.note && quiet(`This note ${fate}.`),
      Object.entries(turn.dropped).map(([name, why]) =>
        h("p", { key: name, className: "attune-quiet" }, leftOut(name, why))));
  }

  function Turns({ filter, setFilter }) {
    const { call, overview, refreshes } = useContext(Tab);
    const [page, setPage] = useState({ turns: [], next: null });
    const { run, busy, failure } = useAction("The turns could not be read");
    const latest = useRef({});

    /** A search reads a stretch of turns a request, so one page may take several. */
    async function load(turns, before, isEnough) {
      const ticket = latest.current = {};
      do {
        const part = await call("turns", { ...filter, ...(before && { before }) });
        if (ticket !== latest.current) return;
        [turns, before] = [[...turns, ...part.turns], part.next];
      } while (before && !isEnough(turns, before));
      setPage({ turns, next: before, filter });
    }
    const pageAfter = (turns) => (found) => found.length >= turns.length + PAGE_TURNS;

    useEffect(() => {
      // Refresh reads back as far as the reader had gone.
      const keeps = page.filter === filter && page.turns.length > 0;
      const isEnough = keeps ? (_, before) => before <= page.turns.at(-1).id : pageAfter([]);
      const timer = setTimeout(() => run(load([], null, isEnough)), filter.q ? TYPING_PAUSE_MS : 0);
      return () => { clearTimeout(timer); latest.current = {}; };
    }, [filter, refreshes]);

    const option = (value, text) => h("option", { key: value, value }, text);
    const choose = (name, value, change, options) => h("select", {
      "aria-label": name, value,
      onChange: (event) => setFilter({ ...filter, ...change(event.target.value) }),
    }, options);
    const speaker = (key) => ({ person: JSON.parse(key)[0], chat: JSON.parse(key)[1] });
    const ready = page.filter === filter && !busy;
    return h(Panel, { id: "turns", title: "Turns" },
      h("div", { className: "attune-filters" },
        h("input", {
          type: "search", placeholder: "Search notes and phrases", maxLength: 200, value: filter.q,
          "aria-label": "Search notes and phrases",
          onChange: (event) => setFilter({ ...filter, q: event.target.value }),
        }),
        choose("Whose turns", keyOf(filter), speaker, [
          option(keyOf({ person: "", chat: "" }), "Everyone"),
          ...inOrder(overview.chats, overview.names).map((entry) =>
            option(keyOf(entry), who(entry, overview.names)))]),
        choose("Which turns", filter.kind, (kind) => ({ kind }),
          Object.entries(KINDS).map(([kind, text]) => option(kind, text)))),
      quiet(h("span", { className: "attune-chip attune-state" }, "Amber"),
        "is how the person seemed, which can add a nudge to the note. ",
        h("span", { className: "attune-chip" }, "Plain"),
        "is a topic, which can bring in a source. Each shows how sure attune was, and the ",
        "phrases that it went by."),
      h("ol", { className: "attune-rows", "aria-busy": !ready },
        page.turns.map((turn) => h(Turn, { key: turn.id, turn }))),
      failure || (!ready && quiet("Looking…")),
      ready && !failure && page.turns.length === 0 && quiet("No turn matches."),
      page.next && button("Older turns",
        () => run(load(page.turns, page.next, pageAfter(page.turns))), { disabled: !ready }));
  }

  // Settings

  function Settings() {
    const { overview: { states }, command } = useContext(Tab);
    return h(Panel, { id: "mutes", title: "Mute a nudge" },
      quiet("A nudge is one line that tells the model how to answer someone who seems, say, ",
        "hurried or confused. Tick one to stop it for everyone. To mute a person, see People."),
      h("div", { className: "attune-columns" }, states.map((entry) => h(Switch, {
        key: entry.name, list: "states", entry, name: label(entry.name), text: label(entry.name),
      }))),
      quiet("For every other setting, run ", code(command("attune setup")), " or ",
        code(command("attune set KEY VALUE")), "."));
  }

  // The page

  function ProfilePage({ profile }) {
    const [overview, setOverview] = useState(null);
    const [view, setView] = useState(VIEWS[0]);
    const [filter, setFilter] = useState({ person: "", chat: "", kind: "noted", q: "" });
    const [refreshes, setRefreshes] = useState(0);
    const { run, busy, failure } = useAction("This profile could not be read");

    function call(path, query, body) {
      const address = `/api/plugins/attune/${path}?${new URLSearchParams({ profile, ...query })}`;
      const headers = { "Content-Type": "application/json" };
      return SDK.fetchJSON(address, body && { method: "POST", headers, body: JSON.stringify(body) });
    }
    const command = (rest) => `hermes ${profile && `-p ${profile} `}${rest}`;
    const show = (name, only) => {
      if (only) setFilter({ person: "", chat: "", q: "", ...only });
      setView(name);
    };
    useEffect(() => { run(call("overview", { ledger: false }).then(setOverview)); }, [refreshes]);

    const views = {
      Summary: h(Summary, { show }),
      People: h(People, { show }),
      Turns: h(Turns, { filter, setFilter }),
      Settings: h(Settings),
    };
    return h("div", { className: "attune attune-stack" },
      h("p", null, "attune reads each message before the model does, and adds a short note when ",
        "that helps.", profile && ` This is the profile ${profile}.`),
      h("nav", { "aria-label": "Attune" },
        VIEWS.map((name) =>
          button(name, () => show(name), { key: name, "aria-current": name === view })),
        button("Refresh", () => setRefreshes(refreshes + 1), { disabled: busy })),
      failure,
      overview && h(Tab.Provider, { value: { call, command, overview, setOverview, refreshes } },
        h(Notices),
        VIEWS.map((name) => h("div", { key: name, hidden: name !== view }, views[name]))),
      quiet("Whole messages are not stored. These parts of them are: rules, the text of markers, ",
        "the short phrases shown with a turn, and whatever a note quotes."));
  }

  /**
   * Hermes mounts the page anew for each profile, and puts that in the address just afterwards.
   * Version 0.19.0 drops it again on a second click in the sidebar, so it is read only once.
   */
  function AttunePage() {
    const [profile, setProfile] = useState(null);
    useEffect(() => {
      const timer = setTimeout(() =>
        setProfile(new URLSearchParams(location.search).get("profile") || ""));
      return () => clearTimeout(timer);
    }, []);
    return profile !== null && h(ProfilePage, { profile });
  }

  window.__HERMES_PLUGINS__.register("attune", AttunePage);
})();
