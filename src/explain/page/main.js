// Connects the panes. The URL fragment stores the function and the selected remark or row.

// These equal the line heights of `.code` and `#remarks` in style.css.
const CODE_LINE_HEIGHT_PX = 18;
const REMARK_LINE_HEIGHT_PX = 22;

let model, inspector;
let sourceFile, sourceLines = [], visibleRemarks = [];

const plot = new Plot(selectRow);
const createCountBadge = sourceIds => createSpan('count', model.getRows(sourceIds).length || '');

const sourceList = new VirtualList('source', CODE_LINE_HEIGHT_PX, index => {
  const count = createCountBadge(model.getSourceIdsAtLine(sourceFile, index + 1));
  return [createSpan('gutter', index + 1), count, createSpan('text', sourceLines[index])];
}, index => selectSourceIds(model.getSourceIdsAtLine(sourceFile, index + 1)));

const getSourceIdsOfIrLine = index => model.sourceIdsByIrLine.get(index) ?? [];
const irList = new VirtualList(
    'ir', CODE_LINE_HEIGHT_PX,
    index => [createCountBadge(getSourceIdsOfIrLine(index)), highlightIr(model.ir[index])],
    index => selectSourceIds(getSourceIdsOfIrLine(index)));

const assemblyList = new VirtualList('assembly', CODE_LINE_HEIGHT_PX, row => {
  const {text, offset, sourceIds} = model.assembly[row];
  const remark = model.remarkByRow.get(row);
  const formatRowLocation = rowIndex =>
      formatLocation(model.getLocations(model.assembly[rowIndex]?.sourceIds[0] || -1).at(-1));
  const depth = createSpan('depth');
  depth.style.backgroundSize = `${3 * model.depth[row]}px`;
  return [
    createSpan(`gutter ${remark?.kind ?? ''}`, sourceIds.length ? offset.toString(16) : ''), depth,
    highlightInstruction(text),
    remark && createSpan(`tag ${remark.kind}`, remark.reloadRows?.includes(row) ? 'reload' : remark.kind),
    createSpan('note', formatRowLocation(row) === formatRowLocation(row - 1) ? '' : formatRowLocation(row))
  ];
}, selectRow);

const remarkList = new VirtualList('remarks', REMARK_LINE_HEIGHT_PX, index => {
  const {sourceId, depth, dwordCount, bank} = visibleRemarks[index];
  const notes =
      [dwordCount && formatCount(dwordCount, bank), depth && (depth > 1 ? `in ${depth} loops` : 'in a loop')];
  return [createSpan('text', model.getShortIrText(sourceId)), createSpan('note', notes.filter(Boolean).join(', '))];
}, index => selectRemark(visibleRemarks[index]));

function saveSelectionInUrl(selection) {
  history.replaceState(null, '', `#${new URLSearchParams({function: model.index, ...selection})}`);
}

function showFile(fileNumber) {
  if (fileNumber === sourceFile) return;
  getElement('files').value = sourceFile = fileNumber;
  sourceLines = module.files[fileNumber - 1].text.replace(/^\ufeff/, '').split(/\r?\n/);
  sourceList.reset(sourceLines.length);
}

/** Highlights the source lines of `sourceIds`. Switches files only if the current file has none of them. */
function revealSource(sourceIds) {
  const locations = sourceIds.flatMap(sourceId => model.getLocations(sourceId).reverse())
                        .filter(sourceLocation => getFile(sourceLocation).text !== null);
  if (locations.length && !locations.some(([file]) => file === sourceFile)) showFile(locations[0][0]);
  sourceList.selectLines(locations.filter(([file]) => file === sourceFile).map(([, line]) => line - 1));
}

function revealSourceIds(sourceIds, row, rows = model.getRows(sourceIds)) {
  revealSource(sourceIds);
  irList.selectLines(sourceIds.map(sourceId => model.irLines[sourceId]));
  assemblyList.selectLines(rows, row);
  plot.setCursor(row ?? rows[0]);
}

function selectSourceIds(sourceIds) {
  const [row] = model.getRows(sourceIds);
  revealSourceIds(sourceIds);
  remarkList.selectLines([]);
  if (row === undefined)
    inspector.showNoCode(sourceIds);
  else
    inspector.showRow(row);
}

function selectRow(row) {
  if (model.remarkByRow.has(row)) return selectRemark(model.remarkByRow.get(row), row);
  revealSourceIds(model.assembly[row].sourceIds.filter(Boolean), row);
  remarkList.selectLines([]);
  inspector.showRow(row);
  saveSelectionInUrl({row});
}

function showKind(kind) {
  const matchingRemarks = model.remarks.filter(remark => remark.kind === kind);
  if (matchingRemarks.length && matchingRemarks[0] === visibleRemarks[0]) return;
  for (const tab of getElement('kinds').children) tab.setAttribute('aria-pressed', tab.classList.contains(kind));
  visibleRemarks = matchingRemarks;
  remarkList.reset(matchingRemarks.length);
}

function selectRemark(remark, row = remark.allRows[0]) {
  showKind(remark.kind);
  remarkList.selectLines([visibleRemarks.indexOf(remark)]);
  revealSourceIds([remark.sourceId], row, remark.allRows);
  inspector.showRemark(remark);
  saveSelectionInUrl({remark: model.remarks.indexOf(remark)});
}

function showStatistics() {
  const formatBytes = count => count < 1024 ? [count, ' B'] : [(count / 1024).toFixed(1), ' KiB'];
  const limit = model.limitingResource &&
      `, limited by ${{lds: 'LDS', vgprs: 'VGPRs', sgprs: 'SGPRs'}[model.limitingResource]}`;
  const statistics = [
    model.isEntryPoint && ['Waves per SIMD', model.waveCount, ` of ${module.vgprsForWaves.length}${limit}`],
    ...BANKS.map(bank => (model[bank] || bank !== 'AGPR') && [`${bank}s`, model[bank]]),
    ['LDS', ...formatBytes(model.ldsBytes)],
    ['Scratch', ...formatBytes(model.scratchBytes)],
    ['Code', ...formatBytes(model.codeBytes)],
  ];
  getElement('statistics')
      .replaceChildren(...statistics.filter(Boolean).map(
          ([name, value, unit]) => createElement(
              'div', '', createElement('dt', '', name),
              createElement('dd', '', value, createElement('small', '', unit)))));
  const instructionCount = model.assembly.filter(({sourceIds}) => sourceIds.length).length;
  getElement('target').textContent =
      `${module.processor}, wave${module.waveSize}, ${formatCount(instructionCount, 'instruction')}`;
}

function showSourceFiles() {
  const usedFiles = new Set([...model.sourceLocations, ...model.callSites].map(([file]) => file));
  const readableFiles = [...usedFiles].filter(file => typeof module.files[file - 1]?.text === 'string');
  getElement('source-pane').hidden = !readableFiles.length;
  getElement('files').replaceChildren(
      ...readableFiles.map(file => new Option(getBaseName(module.files[file - 1].path), file)));
  sourceFile = undefined;
  if (readableFiles.length) showFile(readableFiles[0]);
}

function showFunction(index, {remark, row} = {}) {
  for (const lines of [sourceList, irList, assemblyList, remarkList]) lines.reset(0);
  model = new Model(index);
  inspector = new Inspector(model, revealSourceIds);
  document.title = `${model.name} · Riptide`;
  getElement('functions').value = index;
  getElement('kinds').replaceChildren(...Object.entries(REMARK_KINDS).map(([kind, name]) => {
    const remarksOfKind = model.remarks.filter(candidate => candidate.kind === kind);
    const tab = createButton(
        `key ${kind}`, () => selectRemark(remarksOfKind[0]), createElement('b', '', remarksOfKind.length),
        createSpan('', name));
    return Object.assign(tab, {disabled: !remarksOfKind.length});
  }));
  showStatistics();
  showSourceFiles();
  irList.reset(model.ir.length);
  assemblyList.reset(model.assembly.length);
  plot.show(model);
  const topRemark =
      Object.keys(REMARK_KINDS).map(kind => model.remarks.find(candidate => candidate.kind === kind)).find(Boolean);
  showKind(topRemark?.kind);
  if (model.assembly[row])
    selectRow(Number(row));
  else if (topRemark)
    selectRemark(model.remarks[remark] ?? topRemark);
  else if (model.assembly.length)
    selectRow(plot.liveVectorPressure.indexOf(findMaximum(plot.liveVectorPressure)));
}

function initializePage() {
  if (!module.functions.length)
    return document.body.replaceChildren(createElement('h2', '', 'The module defines no function.'));
  module.functions.forEach(({name}, index) => getElement('functions').add(new Option(name, index)));
  getElement('functions').disabled = module.functions.length === 1;
  getElement('functions').onchange = event => showFunction(Number(event.target.value));
  getElement('files').onchange = event => showFile(Number(event.target.value));
  getElement('assembly').onkeydown = event => {
    const row = assemblyList.currentLine + {ArrowUp: -1, ArrowDown: 1}[event.key];
    if (!model.assembly[row]) return;
    event.preventDefault();
    selectRow(row);
  };
  const urlParameters = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const [largestFunction] =
      module.functions.toSorted((a, b) => b.isEntryPoint - a.isEntryPoint || b.codeBytes - a.codeBytes);
  showFunction(
      module.functions[urlParameters.function] ? Number(urlParameters.function) :
                                                 module.functions.indexOf(largestFunction),
      urlParameters);
}

initializePage();
