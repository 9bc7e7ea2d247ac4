// Parses the JSON that explain/page.cpp and explain/function_report.cpp embed in the page, and indexes it.
// In each register bank, `liveRanges` are the ranges before spilling, and `allocatedRanges` those in registers.

const [moduleData, ...functionData] = document.querySelectorAll('script[type="application/json"]');
const module = JSON.parse(moduleData.textContent);
const BANKS = ['VGPR', 'AGPR', 'SGPR'];
const REMARK_KINDS = {
  spill: 'Spills',
  waterfall: 'Waterfalls',
  readfirstlane: 'Readfirstlanes',
  branch: 'Branches'
};

const formatCount = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const getFile = sourceLocation => module.files[sourceLocation?.[0] - 1];
const getBaseName = path => path.slice(path.lastIndexOf('/') + 1);
const formatLocation = sourceLocation =>
    sourceLocation?.[1] ? `${getBaseName(getFile(sourceLocation).path)}:${sourceLocation[1]}` : '';

function appendToMultimap(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

/** Returns, for each row, the total weight of the `intervals` [from, to, weight] that contain it. */
function sumIntervalWeights(rowCount, intervals) {
  const sums = new Int32Array(rowCount + 1);
  for (const [from, to, weight] of intervals) {
    sums[from] += weight;
    sums[to] -= weight;
  }
  for (let row = 1; row < rowCount; ++row) sums[row] += sums[row - 1];
  return sums.subarray(0, rowCount);
}

/**
 * One function. A source ID identifies an IR instruction, or is 0 for the function header; a row is an assembly
 * line.
 */
class Model {
  constructor(index) {
    Object.assign(this, {index}, module.functions[index], JSON.parse(functionData[index].textContent));
    this.assembly = this.assembly.map(([text, offset, ...sourceIds]) => ({text, offset, sourceIds}));
    this.ir = this.ir.map(line => line.replace(/ +; preds = /, '  ; preds = '));
    const rowCount = this.assembly.length;
    this.depth = sumIntervalWeights(rowCount, this.loops.map(([from, to]) => [from, to, 1]));
    for (const bank of Object.values(this.banks)) {
      if (!bank.liveRanges.length) bank.liveRanges = bank.allocatedRanges;
      [bank.allocatedPressure, bank.livePressure] = [bank.allocatedRanges, bank.liveRanges].map(
          ranges => sumIntervalWeights(rowCount, ranges.map(([from, to, , dwordCount]) => [from, to, dwordCount])));
    }
    this.indexSourceIds();
    this.indexRemarks();
  }

  indexSourceIds() {
    this.rowsBySourceId = new Map();
    this.assembly.forEach(({sourceIds}, row) => {
      for (const sourceId of new Set(sourceIds))
        if (sourceId) appendToMultimap(this.rowsBySourceId, sourceId, row);
    });
    this.sourceIdsByIrLine = new Map();  // a call has one ID for each instruction that was inlined there
    this.irLines.forEach((line, sourceId) => appendToMultimap(this.sourceIdsByIrLine, line, sourceId));
    this.sourceIdsBySourceLine = new Map();
    this.sourceLocations.forEach((_, sourceId) => {
      for (const key of new Set(this.getLocations(sourceId).map(([file, line]) => `${file}:${line}`)))
        appendToMultimap(this.sourceIdsBySourceLine, key, sourceId);
    });
  }

  /** Sorts the remarks by decreasing loop depth, and maps each row to its remark. */
  indexRemarks() {
    this.remarkByRow = new Map();
    for (const remark of this.remarks) {
      remark.allRows = [...remark.rows, ...remark.reloadRows ?? []].sort((a, b) => a - b);
      remark.depth = remark.allRows.reduce((depth, row) => Math.max(depth, this.depth[row]), 0);
      if (remark.kind === 'waterfall') --remark.depth;  // excludes the waterfall loop itself
      for (const row of remark.allRows) this.remarkByRow.set(row, remark);
    }
    this.remarks.sort(
        (a, b) => b.depth - a.depth || (b.dwordCount ?? 0) - (a.dwordCount ?? 0) || a.allRows[0] - b.allRows[0]);
  }

  getIrText(sourceId) {
    return sourceId ? this.ir[this.irLines[sourceId]].trim() : 'arguments and inputs';
  }
  /** Returns the IR text without the `call` prefix, for narrow columns. */
  getShortIrText(sourceId) {
    return this.getIrText(sourceId).replace(/\b(?:tail )?call [^@"]*@(?:llvm\.(?:amdgcn\.)?)?/, '');
  }
  /** Returns the source location of `sourceId`, followed by its call site if it was inlined. */
  getLocations(sourceId) {
    return [this.sourceLocations[sourceId], this.callSites[sourceId]].filter(
        sourceLocation => sourceLocation?.[0] && sourceLocation[1]);
  }
  getRows(sourceIds) {
    return [...new Set(sourceIds.flatMap(sourceId => this.rowsBySourceId.get(sourceId) ?? []))].sort(
        (a, b) => a - b);
  }
  getSourceIdsAtLine(file, line) {
    return this.sourceIdsBySourceLine.get(`${file}:${line}`) ?? [];
  }

  /** Returns the values of `bank` that are live after `row`, by decreasing size. */
  getLiveValues(bank, row) {
    const values = new Map();
    for (const [field, key] of [['liveDwords', 'liveRanges'], ['allocatedDwords', 'allocatedRanges']]) {
      for (const [from, to, sourceId, dwordCount] of this.banks[bank][key]) {
        if (row < from || row >= to) continue;
        if (!values.has(sourceId)) values.set(sourceId, {sourceId, liveDwords: 0, allocatedDwords: 0});
        values.get(sourceId)[field] += dwordCount;
      }
    }
    return [...values.values()].sort((a, b) => b.liveDwords - a.liveDwords || a.sourceId - b.sourceId);
  }

  /** Returns the row of highest pressure in the live range of `spill`, preferring calls that it is live across. */
  findPeakPressureRow(spill) {
    const {liveRanges, livePressure} = this.banks[spill.bank];
    const liveMask = sumIntervalWeights(
        livePressure.length,
        liveRanges.filter(range => range[2] === spill.sourceId).map(([from, to]) => [from, to, 1]));
    const callRows = this.callRows.filter(row => liveMask[row] && liveMask[row - 1]);
    const rows = callRows.length ? callRows : [...liveMask.keys()].filter(row => liveMask[row]);
    return rows.reduce(
        (best, row) => livePressure[row] > livePressure[best] ? row : best, rows[0] ?? spill.allRows[0]);
  }

  /** Returns one link per IR instruction. Of consecutive links with one source ID, the last has the reason. */
  getCauseChain(cause) {
    const links = [];
    for (let link = this.causes[cause]; link; link = this.causes[link.next]) {
      if (links.at(-1)?.sourceId === link.sourceId) links.pop();
      links.push(link);
    }
    return links;
  }
}
