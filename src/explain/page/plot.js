// Plots the register pressure at each assembly line against the occupancy thresholds.

function createSvgElement(tag, className, attributes, text = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries({class: className, ...attributes})) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

const findMaximum = values => values.reduce((a, b) => Math.max(a, b), 0);
const addElementwise = (a, b) => a.map((value, row) => value + b[row]);

class Plot {
  static LEFT_MARGIN_PX = 48;    // fits a register count
  static RIGHT_MARGIN_PX = 116;  // fits the longest occupancy label
  static TICK_HEIGHT_PX = 5;
  static LABEL_HEIGHT_PX = 12;

  constructor(onClick) {
    this.svg = getElement('plot');
    this.svg.onclick = event => this.rowCount && onClick(this.getRowAtX(event.offsetX));
    this.svg.onmousemove = event => this.rowCount && this.showReadout(this.getRowAtX(event.offsetX));
    this.svg.onmouseleave = () => this.rowCount && this.showReadout(this.row);
    new ResizeObserver(() => this.rowCount && this.draw()).observe(this.svg);
  }

  show(model) {
    const {VGPR, AGPR} = model.banks;
    Object.assign(this, {model, rowCount: model.assembly.length, row: undefined});
    // With a unified register file, AGPRs limit occupancy as VGPRs do.
    this.allocatedVectorPressure =
        module.isUnified ? addElementwise(VGPR.allocatedPressure, AGPR.allocatedPressure) : VGPR.allocatedPressure;
    this.liveVectorPressure =
        module.isUnified ? addElementwise(VGPR.livePressure, AGPR.livePressure) : VGPR.livePressure;
    const legendEntries = BANKS.filter(bank => model.banks[bank].allocatedRanges.length)
                              .map(bank => createSpan(`key ${bank}`, `${bank}s`));
    if (model.remarks.some(({kind}) => kind === 'spill')) legendEntries.push(createSpan('key spill', 'spilled'));
    if (model.loops.length) legendEntries.push(createSpan('', 'Loops are shaded.'));
    getElement('legend').replaceChildren(...legendEntries);
    this.draw();
  }

  getX(row) {
    return Plot.LEFT_MARGIN_PX + row / this.rowCount * this.width;
  }

  /** Returns the rows [first, end) that the pixel `column` covers. */
  getRowRange(column) {
    const first = Math.floor(column / this.width * this.rowCount);
    return [first, Math.max(first + 1, Math.floor((column + 1) / this.width * this.rowCount))];
  }

  /** Returns the row of highest pressure in the pixel column at `x`. */
  getRowAtX(x) {
    const [first, end] = this.getRowRange(Math.min(Math.max(x - Plot.LEFT_MARGIN_PX, 0), this.width - 1));
    const pressures = this.liveVectorPressure.subarray(first, end);
    return first + pressures.indexOf(findMaximum(pressures));
  }

  drawArea(className, lower, upper, y) {
    const getEdgePoints = values =>
        Array
            .from(
                {length: this.width},
                (_, column) => {
                  const height =
                      y(values ? findMaximum(values.subarray(...this.getRowRange(column))) : 0).toFixed(1);
                  return [
                    `${Plot.LEFT_MARGIN_PX + column},${height}`, `${Plot.LEFT_MARGIN_PX + column + 1},${height}`
                  ];
                })
            .flat();
    this.svg.append(createSvgElement(
        'polygon', `area ${className}`,
        {points: [...getEdgePoints(upper), ...getEdgePoints(lower).reverse()].join(' ')}));
  }

  drawLevel(y, className, leftLabel, rightLabel) {
    const end = Plot.LEFT_MARGIN_PX + this.width;
    this.svg.append(
        createSvgElement('line', `threshold ${className}`, {x1: Plot.LEFT_MARGIN_PX, x2: end, y1: y, y2: y}),
        createSvgElement('text', `left ${className}`, {x: Plot.LEFT_MARGIN_PX - 6, y}, leftLabel),
        createSvgElement('text', className, {x: end + 6, y}, rightLabel));
  }

  /** Draws the function's occupancy threshold, and each other threshold whose label does not overlap. */
  drawThresholds(y, axisMaximum) {
    const wavesByVgprCount = new Map(module.vgprsForWaves.map((vgprs, index) => [vgprs, index + 1]));
    const labelled = [];
    for (const vgprs of [this.getOccupancyThreshold(), ...wavesByVgprCount.keys()]) {
      if (vgprs > axisMaximum || labelled.some(other => Math.abs(y(other) - y(vgprs)) < Plot.LABEL_HEIGHT_PX))
        continue;
      this.drawLevel(
          y(vgprs), labelled.length ? '' : 'achieved', vgprs, formatCount(wavesByVgprCount.get(vgprs), 'wave'));
      labelled.push(vgprs);
    }
  }

  getOccupancyThreshold() {
    return module.vgprsForWaves.findLast(vgprs => vgprs >= this.model.totalVgprCount);
  }

  drawVectorPressure(top, bottom) {
    const {VGPR, AGPR} = this.model.banks;
    const threshold = this.getOccupancyThreshold();
    const peak = Math.max(findMaximum(this.liveVectorPressure), findMaximum(AGPR.livePressure), 1);
    // If the peak is far below the first threshold, scale to the peak so that the plot stays readable.
    const axisMaximum =
        threshold === module.vgprsForWaves.at(-1) && 3 * peak < threshold ? peak : Math.max(threshold, peak);
    const y = count => bottom - count / axisMaximum * (bottom - top);
    this.drawArea('VGPR', null, VGPR.allocatedPressure, y);
    if (module.isUnified)
      this.drawArea('AGPR', VGPR.allocatedPressure, this.allocatedVectorPressure, y);
    else
      this.drawArea('AGPR', null, AGPR.allocatedPressure, y);
    this.drawArea('spill', this.allocatedVectorPressure, this.liveVectorPressure, y);
    this.drawThresholds(y, axisMaximum);
    if (axisMaximum < threshold)
      this.drawLevel(y(peak), '', peak, `${module.vgprsForWaves.length} waves up to ${threshold}`);
    if (y(threshold) - y(peak) >= Plot.LABEL_HEIGHT_PX) this.drawLevel(y(peak), '', peak, 'peak');
  }

  drawScalarPressure(top, bottom) {
    const {allocatedPressure, livePressure} = this.model.banks.SGPR;
    const peak = findMaximum(livePressure);
    const y = count => bottom - count / Math.max(peak, 1) * (bottom - top);
    this.drawArea('SGPR', null, allocatedPressure, y);
    this.drawArea('spill', allocatedPressure, livePressure, y);
    this.drawLevel(y(peak), '', peak, 'SGPR peak');
  }

  drawRemarks(top) {
    Object.keys(REMARK_KINDS).forEach((kind, index) => {
      const rows = this.model.remarks.filter(remark => remark.kind === kind).flatMap(({allRows}) => allRows);
      const columns = [...new Set(rows.map(row => Math.round(this.getX(row + 0.5))))];
      const d = columns.map(x => `M${x} ${top + index * Plot.TICK_HEIGHT_PX}v${Plot.TICK_HEIGHT_PX}`).join('');
      this.svg.append(createSvgElement('path', `ticks ${kind}`, {d}));
    });
  }

  draw() {
    this.width = this.svg.clientWidth - Plot.LEFT_MARGIN_PX - Plot.RIGHT_MARGIN_PX;
    const bottom = this.svg.clientHeight - Object.keys(REMARK_KINDS).length * Plot.TICK_HEIGHT_PX - 6;
    const dividerY = Math.round(bottom * 0.75);
    this.svg.replaceChildren();
    for (const [from, to] of this.model.loops) {
      const width = this.getX(to) - this.getX(from);
      if (width >= 1)
        this.svg.append(createSvgElement('rect', 'loop', {x: this.getX(from), width, y: 0, height: bottom}));
    }
    this.drawVectorPressure(8, dividerY);
    this.drawScalarPressure(dividerY + Plot.LABEL_HEIGHT_PX, bottom);
    this.drawRemarks(bottom + 3);
    this.svg.append(this.cursor = createSvgElement('line', 'cursor', {y1: 0, y2: bottom}));
    this.setCursor(this.row);
  }

  setCursor(row) {
    this.row = row;
    if (!this.rowCount) return;
    for (const name of ['x1', 'x2']) this.cursor.setAttribute(name, row === undefined ? -1 : this.getX(row + 0.5));
    this.showReadout(row);
  }

  showReadout(row) {
    const counts = BANKS.filter(bank => this.model.banks[bank].allocatedRanges.length).map(bank => {
      const {allocatedPressure, livePressure} = this.model.banks[bank];
      const [allocatedCount, liveCount] =
          [allocatedPressure, livePressure].map(values => row === undefined ? findMaximum(values) : values[row]);
      return formatCount(allocatedCount, bank) +
          (liveCount > allocatedCount ? ` and ${liveCount - allocatedCount} spilled` : '');
    });
    const prefix = row === undefined ? 'Peak' : `After 0x${this.model.assembly[row].offset.toString(16)}`;
    getElement('readout').textContent = counts.length ? `${prefix}: ${counts.join(', ')}` : '';
  }
}
