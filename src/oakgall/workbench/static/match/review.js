// Go through the undecided pairs.
import { api, onKeys } from "../base.js";
import { decide } from "../decide.js";
import { showFinding } from "./finding.js";
import { setBusy, showPair } from "./lightbox.js";
import { addressWith } from "./pictures.js";

const byId = (id) => document.getElementById(id);
const ends = (pair) => ({ a: pair?.a.id, b: pair?.b.id });
const AHEAD = 100; // pairs fetched beyond the one on the screen
const fleurons = new URLSearchParams(location.search).get("fleurons") === "true";
const queueAddress = (from) => `/review?limit=${from + AHEAD}&fleurons=${fleurons}`;
const made = []; // the decisions made here, each with its pair, for Undo
let queue = { total: 0, pairs: [] };
let place = 0;
let state = "waiting"; // then "ready" once the pair is on the screen, or "failed"
const touched = new Set(); // the blocks decided on since the list was fetched
let ahead = {}; // the next pair's comparison, fetched while the user looks at this one

/** Fetch the list again, and go to the first of `wanted` that is in it. */
async function refresh(wanted) {
  queue = await api("GET", queueAddress(place));
  touched.clear();
  ahead = {};
  const places = new Map(queue.pairs.map((pair, at) => [`${pair.a.id} ${pair.b.id}`, at]));
  await goTo(wanted.map(({ a, b }) => places.get(`${a} ${b}`)).find((at) => at !== undefined) ?? 0);
}

function comparison(pair) {
  const address = `/compare?${new URLSearchParams(ends(pair))}`;
  if (ahead.address !== address) ahead = { address, answer: api("GET", address) };
  return ahead.answer;
}

async function goTo(at) {
  const pair = queue.pairs[(place = at)];
  // A decision can settle other pairs of its blocks. Otherwise the list will do, and it is slow to make.
  if (touched.size && (!pair || touched.has(pair.a.block) || touched.has(pair.b.block))) {
    return refresh(queue.pairs.slice(at).map(ends));
  }
  if (!pair && queue.pairs.length < queue.total) {
    queue = await api("GET", queueAddress(at));
    return goTo(at);
  }
  history.replaceState(null, "", addressWith(ends(pair)));
  byId("settled").hidden = Boolean(pair);
  byId("lightbox").hidden = byId("finding").hidden = !pair;
  const link = pair?.links_editions ? " It would be the first block that these editions share." : "";
  byId("place").textContent = pair ? `Pair ${place + 1} of ${queue.total}.${link}` : "";
  if (!pair) return;
  const compared = await comparison(pair);
  // The verdict is the one that left the pair open.
  showFinding({ ...compared, standing: "", judgement: { ...pair.judgement, agreement: compared.judgement.agreement } });
  await showPair({ ...compared, judgement: pair.judgement });
  if (queue.pairs[place + 1]) comparison(queue.pairs[place + 1]).catch(() => (ahead = {}));
}

async function answer(action) {
  const pair = queue.pairs[place];
  const { decision } = await decide(action, ends(pair));
  made.push({ number: decision.number, pair: ends(pair) });
  touched.add(pair.a.block).add(pair.b.block);
  queue = { total: queue.total - 1, pairs: queue.pairs.filter((other) => other !== pair) };
  await goTo(place);
}

async function undo() {
  const { number, pair } = made.at(-1);
  await decide("undo", { number });
  made.pop();
  await refresh([pair]);
}

const isShown = () => state === "ready" && queue.pairs.length > 0;
const ACTIONS = {
  join: { act: () => answer("join"), can: isShown },
  not_same: { act: () => answer("not_same"), can: isShown },
  previous: { act: () => goTo(place - 1), can: () => place > 0 },
  skip: { act: () => goTo(place + 1), can: () => place + 1 < queue.pairs.length },
  undo: { act: undo, can: () => made.length > 0 },
};

function enter(next) {
  state = next;
  for (const [id, { can }] of Object.entries(ACTIONS)) byId(id).ariaDisabled = state === "waiting" || !can();
}

/** Nothing can be decided while a pair is on its way, or a hasty key would rule on what nobody has seen. */
async function run(act) {
  enter("waiting");
  setBusy();
  try {
    await act();
    enter("ready");
  } catch (error) {
    ahead = {};
    enter("failed");
    throw error;
  }
}

for (const [id, { act }] of Object.entries(ACTIONS)) {
  const [button, key] = [byId(id), byId(id).ariaKeyShortcuts];
  button.onclick = () => button.ariaDisabled === "false" && run(act);
  const press = (event) => event.repeat || button.click();
  onKeys({ [key]: press, [key.toLowerCase()]: press });
}
run(() => refresh([Object.fromEntries(new URLSearchParams(location.search))]));
