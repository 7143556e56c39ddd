'use strict';
// Draws status.json, whose keys and columns are those of admin SQL. Whatever it holds is set as text, never as markup.

const POLL_MS = 2000;
const TIMEOUT_MS = 8000;
const HISTORY = 60;
const ROWS_SHOWN = 8;
const PROBLEMS_SHOWN = 6;
const MANY_SERVERS = 8;
// As in the alert rule.
const SKEWED = 1.5;
const SKEW_LEAST_ROWS = 100000;

const expanded = new Set();
const trend = [];
let latest;

const byId = id => document.getElementById(id);
const sum = (rows, of) => rows.reduce((total, row) => total + (of(row) ?? 0), 0);
const most = (rows, of) => rows.reduce((top, row) => Math.max(top, of(row) ?? 0), 0);
const orDash = format => value => value == null ? '–' : format(value);
const count = orDash(new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3}).format);
const rate = orDash(value => count(Math.round(value * 10) / 10));
const millis = orDash(ms => ms < 1000 ? `${+ms.toPrecision(3)} ms` : seconds(ms / 1000));
const seconds = orDash(s => s < 120 ? `${+s.toFixed(1)} s` : s < 7200 ? `${Math.round(s / 60)} min` : `${Math.round(s / 3600)} h`);
const bytes = orDash(value => {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return `${+(value / 1024 ** power).toFixed(1)} ${['B', 'KB', 'MB', 'GB', 'TB'][power]}`;
});
const percent = orDash(value => `${value}%`);
const isTroubled = check => !['passed', 'pending'].includes(check.State);
const isSkewed = table => table.Skew > SKEWED && table.Rows >= SKEW_LEAST_ROWS;

function el(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(child => child != null));
  return node;
}

function bar(share, tone = '') {
  const node = el('div', `bar ${tone}`, el('i', ''));
  node.style.setProperty('--share', Math.min(1, share || 0));
  return node;
}

function pill(state) {
  const tone = ['up', 'self', 'in rotation', 'running', 'done', 'ready', 'passed'].includes(state) ? 'good'
    : ['down', 'failed', 'error'].includes(state) ? 'bad' : 'warn';
  return el('span', `pill ${tone}`, state);
}

/** Fills a section with a table. Each column is [heading, class, cell of a row]. */
function table(id, rows, empty, columns) {
  const body = byId(id).lastElementChild;
  if (!getSelection().isCollapsed && body.contains(getSelection().anchorNode)) {
    return; // Someone is about to copy it.
  }
  const all = expanded.has(id);
  const line = row => el('tr', '', ...columns.map(([, kind, cell]) => el('td', kind, cell(row))));
  body.replaceChildren(rows.length === 0 ? el('p', 'muted', empty) : el('table', '',
    el('thead', '', el('tr', '', ...columns.map(([heading, kind]) => el('th', kind, heading)))),
    el('tbody', '', ...(all ? rows : rows.slice(0, ROWS_SHOWN)).map(line))));
  if (rows.length > ROWS_SHOWN) {
    const toggle = el('button', '', all ? 'Show fewer' : `Show all ${rows.length}`);
    toggle.onclick = () => {
      expanded[all ? 'delete' : 'add'](id);
      getSelection().removeAllRanges();
      draw(latest);
    };
    body.append(toggle);
  }
}

/** Gives each shard its rates since the last poll. They stay unknown across a restart of the proxy. */
function addRates(status, before) {
  const key = shard => JSON.stringify([shard.Db, shard.Shard]);
  const earlier = new Map((before?.SHARDS ?? []).map(shard => [key(shard), shard]));
  const severalDatabases = new Set(status.SHARDS.map(shard => shard.Db)).size > 1;
  for (const shard of status.SHARDS) {
    shard.label = severalDatabases ? `${shard.Db}.${shard.Shard}` : shard.Shard;
    const old = earlier.get(key(shard));
    if (old && shard.Queries >= old.Queries) {
      const elapsed = (status.at - before.at) / 1000;
      shard.qps = (shard.Queries - old.Queries) / elapsed;
      shard.failing = (shard.Errors - old.Errors) / elapsed;
      shard.busyMs = (shard.Total_ms - old.Total_ms) / elapsed;
    }
  }
}

const latency = load => load.qps ? load.busyMs / load.qps : null;

function problems(status) {
  const live = status.PROXIES.filter(proxy => proxy.State === 'self' || proxy.State === 'up');
  const inDoubt = status['IN-DOUBT TRANSACTIONS'].length;
  const bad = [
    ...status.SERVERS.filter(node => node.State === 'down').map(node => `Server ${node.Server} is down: ${node.Problem}.`),
    ...status.JOBS.filter(job => job.State === 'failed').map(job => `The ${job.Job} of ${job.Tables} failed: ${job.Detail}`),
    ...status['DERIVED TABLES'].filter(each => each.State === 'failed')
      .map(each => `The derived table ${each.Db}.${each.Table} cannot be refreshed: ${each.Detail}`),
    ...inDoubt ? [`Transaction branches in doubt: ${inDoubt}. SHOW IN-DOUBT TRANSACTIONS lists them.`] : [],
  ];
  const warnings = [
    ...new Set(live.filter(proxy => proxy.Rejected).map(proxy => `The rules were rejected, ${proxy.Rejected}`)),
    ...new Set(live.map(proxy => proxy.Checksum)).size > 1 ? ['The proxies run different rules.'] : [],
    ...status.SERVERS.filter(node => node.State === 'out of rotation')
      .map(node => `Replica ${node.Address} of ${node.Server} is out of rotation.`),
    ...status['DERIVED TABLES'].filter(each => each.State === 'stale')
      .map(each => `The derived table ${each.Db}.${each.Table} is ${seconds(each.Age_seconds)} behind.`),
    ...status['QUALITY CHECKS'].filter(isTroubled).map(each => `The check ${each.Check} of ${each.Db}.${each.Table} ${
      {failed: `has failed: ${each.Detail}.`, error: `cannot run: ${each.Detail}`, overdue: 'is overdue.'}[each.State]}`),
    ...status.DISKS.filter(disk => disk.Days_left != null && disk.Days_left < 60)
      .map(disk => `The disk of ${disk.Server} will be full in about ${disk.Days_left} days.`),
  ];
  const lines = [...bad.map(text => el('p', 'bad', text)), ...warnings.map(text => el('p', 'warn', text))];
  const more = lines.length - PROBLEMS_SHOWN;
  byId('problems').replaceChildren(...lines.slice(0, PROBLEMS_SHOWN), ...more > 0 ? [el('p', 'warn', `And ${more} more.`)] : []);
  document.title = lines.length ? `(${lines.length}) Shardline` : 'Shardline';
}

function sparkline(of) {
  const svg = name => document.createElementNS('http://www.w3.org/2000/svg', name);
  const [chart, curve] = [svg('svg'), svg('polyline')];
  const top = most(trend, of) || 1;
  chart.setAttribute('viewBox', `0 0 ${Math.max(1, trend.length - 1)} 1`);
  chart.setAttribute('preserveAspectRatio', 'none');
  curve.setAttribute('points', trend.map((load, x) => `${x},${1 - (of(load) ?? 0) / top}`).join(' '));
  chart.append(curve);
  return chart;
}

function summary(status) {
  const load = trend.at(-1) ?? {};
  const up = status.SHARDS.filter(shard => shard.State === 'up').length;
  const figure = (name, value, tone, chart) => el('div', 'figure', el('span', 'muted', name), el('b', tone, value), chart);
  byId('summary').replaceChildren(
    figure('Shards up', `${up} of ${status.SHARDS.length}`, up === status.SHARDS.length ? 'good' : 'bad'),
    figure('Shard queries/s', rate(load.qps), '', sparkline(point => point.qps)),
    figure('Mean latency', millis(latency(load)), '', sparkline(latency)),
    figure('Errors/s', rate(load.failing), load.failing ? 'bad' : '', sparkline(point => point.failing)),
    figure('Size of the shards', bytes(status.DISKS.length ? sum(status.SHARDS, shard => shard.Bytes) : null), ''));
}

function serverCard(primary, status, busiest) {
  const own = rows => rows.filter(row => row.Server === primary.Server);
  const pools = own(status.POOLS).filter(pool => pool.Purpose === 'statements');
  const waiting = sum(pools, pool => pool.Waiting);
  const tile = shard => {
    const node = el('div', 'shard', shard.label);
    node.title = `${shard.Schema}: ${rate(shard.qps)} queries/s, ${bytes(shard.Bytes)}`;
    node.style.setProperty('--heat', (shard.qps ?? 0) / (busiest || 1));
    return node;
  };
  const replica = node => el('div', `line ${node.State === 'in rotation' ? 'detail' : ''}`,
    el('span', 'muted', 'replica'), node.Address, el('span', 'muted', `lag ${seconds(node.Lag_seconds)}`), pill(node.State));
  const disk = ({Used_bytes: used, Capacity_bytes: capacity}) => el('div', 'line detail', el('span', 'muted', 'disk'),
    capacity ? `${bytes(used)} of ${bytes(capacity)}` : bytes(used),
    capacity ? bar(used / capacity, used > 0.85 * capacity ? 'bad' : '') : el('span', 'muted', 'capacity unknown'));
  return el('div', `server ${primary.State}`,
    el('div', 'line', el('b', '', primary.Server), el('span', 'muted', primary.Address), pill(primary.State)),
    el('div', 'shards', ...own(status.SHARDS).map(tile)),
    ...own(status.SERVERS).filter(node => node.Role === 'replica').map(replica),
    el('div', `line ${waiting ? 'warn' : 'detail'}`, el('span', 'muted', 'connections'),
      `${sum(pools, pool => pool.Busy)} busy, ${sum(pools, pool => pool.Idle)} idle${waiting ? `, ${waiting} waiting` : ''}`),
    ...own(status.DISKS).map(disk));
}

function draw(status) {
  const self = status.PROXIES.find(proxy => proxy.State === 'self');
  byId('proxy').textContent = self ? `${self.Host} · ${self.Listen} · rules version ${self.Version}` : '';
  problems(status);
  summary(status);

  const busiest = most(status.SHARDS, shard => shard.qps);
  const primaries = status.SERVERS.filter(node => node.Role === 'primary');
  byId('topology').style.setProperty('--letters', most(status.SHARDS, shard => shard.label.length));
  byId('topology').lastElementChild.replaceChildren(el('div', primaries.length > MANY_SERVERS ? 'servers many' : 'servers',
    ...primaries.map(primary => serverCard(primary, status, busiest))));

  byId('jobs').classList.toggle('idle', status.JOBS.every(job => job.State === 'done'));
  table('jobs', status.JOBS, 'No job is running.', [
    ['Job', '', job => job.Job],
    ['Tables', 'wrap', job => job.Tables],
    ['State', '', job => pill(job.State)],
    ['Phase', '', job => job.Phase],
    ['Rows', 'number', job => job.Total_rows ? `${count(job.Rows)} of ${count(job.Total_rows)}` : '–'],
    ['', 'gauge', job => job.Total_rows ? bar(job.Rows / job.Total_rows) : null],
    ['Rows/s', 'number', job => count(job.Rows_per_second)],
    ['Lag', 'number', job => seconds(job.Lag_seconds)],
    ['Time left', 'number', job => seconds(job.Seconds_left)]]);

  // A few shards keep their places; of many, the busiest come first.
  const shards = status.SHARDS.length > ROWS_SHOWN ? status.SHARDS.toSorted((a, b) => (b.qps ?? 0) - (a.qps ?? 0)) : status.SHARDS;
  table('traffic', shards, '', [
    ['Shard', '', shard => el('b', shard.State === 'up' ? '' : 'bad', shard.label)],
    ['Server', '', shard => shard.Server],
    ['Queries/s', 'number', shard => rate(shard.qps)],
    ['', 'gauge', shard => bar(shard.qps / busiest)],
    ['Latency', 'number', shard => millis(latency(shard))],
    ['Queries', 'number', shard => count(shard.Queries)],
    ['Errors', 'number', shard => el('span', shard.failing ? 'bad' : '', count(shard.Errors))],
    ['Slow', 'number', shard => count(shard.Slow)],
    ['Size', 'number', shard => bytes(shard.Bytes)]]);

  const worst = Math.max(2, most(status.SKEW, each => each.Skew));
  table('skew', status.SKEW.toSorted((a, b) => isSkewed(b) - isSkewed(a)), 'No sharded table has been sampled yet.', [
    ['Table', '', each => `${each.Db}.${each.Table}`],
    ['Skew', 'number', each => el('span', isSkewed(each) ? 'warn' : '', `${each.Skew.toFixed(2)}×`)],
    ['', 'gauge', each => bar((each.Skew - 1) / (worst - 1), isSkewed(each) ? 'warn' : '')],
    ['Largest on', '', each => each.Rows ? each.Largest_shard : '–'],
    ['Rows', 'number', each => count(each.Rows)]]);

  const longest = most(status['TOP STATEMENTS'], shape => shape.Total_ms);
  table('statements', status['TOP STATEMENTS'], 'No statement has run yet.', [
    ['Statement', 'wrap', shape => Object.assign(el('code', '', shape.Statement), {title: shape.Statement})],
    ['Database', '', shape => shape.Db ?? '–'],
    ['Tier', '', shape => shape.Tier],
    ['Fan-out', 'number', shape => rate(shape.Fan_out)],
    ['Calls', 'number', shape => count(shape.Calls)],
    ['Errors', 'number', shape => count(shape.Errors)],
    ['Mean', 'number', shape => millis(shape.Avg_ms)],
    ['Total', 'number', shape => millis(shape.Total_ms)],
    ['', 'gauge', shape => bar(shape.Total_ms / longest)]]);

  byId('derived').hidden = byId('lineage').hidden = status['DERIVED TABLES'].length === 0;
  table('derived', status['DERIVED TABLES'], '', [
    ['Table', '', each => `${each.Db}.${each.Table}`],
    ['Refresh', '', each => each.Refresh],
    ['State', '', each => pill(each.State)],
    ['Age', 'number', each => seconds(each.Age_seconds)],
    ['Batch', 'number', each => each.Batch],
    ['Reconciled (UTC)', '', each => each.Reconciled_utc ?? '–'],
    ['', 'wrap', each => each.Detail ?? each.Description]]);

  byId('quality').hidden = status['QUALITY CHECKS'].length === 0;
  table('quality', status['QUALITY CHECKS'].toSorted((a, b) => isTroubled(b) - isTroubled(a)), '', [
    ['Table', '', each => `${each.Db}.${each.Table}`],
    ['Check', '', each => each.Check],
    ['State', '', each => pill(each.State)],
    ['Found', 'number', each => percent(each.Percent)],
    ['Limit', 'number', each => percent(each.Limit_percent)],
    ['Checked (UTC)', '', each => each.Checked_utc ?? '–'],
    ['Last failed (UTC)', '', each => each.Last_failed_utc ?? '–'],
    ['', 'wrap', each => each.Detail]]);

  table('lineage', status.LINEAGE, 'No source exists yet.', [
    ['Column', '', each => `${each.Db}.${each.Table}.${each.Column}`],
    ['Source', 'wrap', each => each.Source ?? '–'],
    ['Refresh', '', each => each.Refresh],
    ['Description', 'wrap', each => each.Description]]);

  table('proxies', status.PROXIES, '', [
    ['Proxy', '', proxy => proxy.Proxy],
    ['MySQL', '', proxy => proxy.Listen],
    ['HTTP', '', proxy => proxy.Http],
    ['State', '', proxy => pill(proxy.State)],
    ['Started (UTC)', '', proxy => proxy.Started_utc],
    ['Rules version', 'number', proxy => proxy.Version],
    ['Checksum', 'number', proxy => el('span', proxy.Checksum === self?.Checksum ? '' : 'warn', proxy.Checksum)]]);
}

function showLive(text, tone) {
  Object.assign(byId('live'), {textContent: text, className: `pill ${tone}`});
  document.querySelector('main').classList.toggle('stale', tone === 'bad');
}

async function poll() {
  let pause = latest ? POLL_MS : POLL_MS / 4;
  try {
    // Not a relative address, which fetch refuses if the page's own has a login in it.
    const response = await fetch(new URL('status.json', location.origin + location.pathname), {signal: AbortSignal.timeout(TIMEOUT_MS)});
    if (response.status === 401) {
      // Asking again with a password that is no longer right would lock its user out.
      showLive('reload to log in again', 'bad');
      return;
    }
    const status = {...await response.json(), at: performance.now()};
    addRates(status, latest);
    if (latest) {
      trend.push(Object.fromEntries(['qps', 'failing', 'busyMs'].map(name => [name, sum(status.SHARDS, shard => shard[name])])));
      trend.splice(0, trend.length - HISTORY);
    }
    latest = status;
    draw(status);
    showLive('live', 'good');
  } catch (failure) {
    console.warn(failure);
    pause = POLL_MS;
    showLive('no answer from the proxy', 'bad');
  }
  setTimeout(poll, pause);
}

poll();
