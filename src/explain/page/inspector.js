// The detail panel: the cause chain of a remark, or the values that are live at a row.

class Inspector {
  // Longer lists are collapsed, so that the panel fits without scrolling.
  static MAX_VISIBLE_VALUES = 6;
  static MAX_VISIBLE_LINKS = 10;

  /** `revealSourceIds(sourceIds, row)` highlights `sourceIds`, and optionally `row`, in the other panes. */
  constructor(model, revealSourceIds) {
    Object.assign(this, {model, revealSourceIds});
  }

  showContent(className, ...children) {
    getElement('inspector').replaceChildren(createElement('div', className, ...children));
    getElement('inspector').scrollTop = 0;
  }

  createValueButton(sourceId, count, note = formatLocation(this.model.getLocations(sourceId).at(-1))) {
    const node = createButton(
        'value', () => this.revealSourceIds([sourceId]), count && createElement('b', '', count),
        createElement('code', '', this.model.getShortIrText(sourceId)), createSpan('note', note));
    node.title = this.model.getIrText(sourceId);
    return node;
  }

  createRowLink(row, text = `0x${this.model.assembly[row].offset.toString(16)}`) {
    return createButton('link', () => this.revealSourceIds(this.model.assembly[row].sourceIds, row), text);
  }

  /** Renders the `items` before `head` and from `tail` on, with a button between them that expands the rest. */
  createCollapsedList(tag, items, renderItem, head, tail = items.length) {
    if (tail - head < 2) return items.map(renderItem);
    const expand = () => {
      for (const item of items.slice(head, tail)) expandButton.before(renderItem(item));
      expandButton.remove();
    };
    const expandButton =
        createElement(tag, '', createElement('p', '', createButton('link', expand, `${tail - head} more`)));
    return [...items.slice(0, head).map(renderItem), expandButton, ...items.slice(tail).map(renderItem)];
  }

  renderLiveValues(bank, row) {
    const renderItem = ({sourceId, liveDwords, allocatedDwords}) => this.createValueButton(
        sourceId, liveDwords, allocatedDwords < liveDwords ? `${liveDwords - allocatedDwords} spilled` : undefined);
    return this.createCollapsedList(
        'div', this.model.getLiveValues(bank, row), renderItem, Inspector.MAX_VISIBLE_VALUES);
  }

  showRow(row) {
    const {sourceIds, text} = this.model.assembly[row];
    const uniqueSourceIds = [...new Set(sourceIds)].filter(Boolean);
    const live = BANKS.flatMap(bank => {
      const count = this.model.banks[bank].livePressure[row];
      const title = createElement('h3', `key ${bank}`, `${formatCount(count, bank)} live after this instruction`);
      return count ? [title, ...this.renderLiveValues(bank, row)] : [];
    });
    const title = createElement('h3', '', text.split(' ')[0]);
    this.showContent('', title, ...uniqueSourceIds.flatMap(sourceId => this.describeSourceId(sourceId)), ...live);
  }

  describeSourceId(sourceId) {
    const locations = this.model.getLocations(sourceId).map(formatLocation).join(', inlined at ');
    return [this.createValueButton(sourceId, null, ''), locations && createElement('p', 'muted', locations)];
  }

  showNoCode(sourceIds) {
    this.showContent(
        '', createElement('h3', '', 'No machine instructions'),
        createElement(
            'p', '', sourceIds.length ? 'The instruction is dead, or was folded into other instructions.' : ''));
  }

  showRemark(remark) {
    const {kind, summary, bank, dwordCount, allRows} = remark;
    const title = {
      spill: `Spill of ${formatCount(dwordCount ?? 0, bank)}`,
      waterfall: 'Waterfall loop',
      readfirstlane: formatCount(allRows.length, 'readfirstlane'),
      branch: 'Divergent branch'
    }[kind];
    const steps = kind === 'spill' ? this.renderSpillSteps(remark) : this.renderCauseSteps(remark);
    this.showContent(
        kind, createElement('h3', 'key', title), createElement('p', '', summary),
        createElement('ol', 'chain', ...steps));
  }

  renderCauseSteps({sourceId, cause}) {
    const links = this.model.getCauseChain(cause);
    if (links[0]?.sourceId !== sourceId) links.unshift({sourceId, reason: links.length ? 'has the operand' : ''});
    const renderItem = link =>
        createElement('li', '', this.createValueButton(link.sourceId), createElement('p', '', link.reason));
    return this.createCollapsedList(
        'li', links, renderItem, Inspector.MAX_VISIBLE_LINKS / 2, links.length - Inspector.MAX_VISIBLE_LINKS / 2);
  }

  describePressure(bank, row) {
    const {budget, limitReason, livePressure} = this.model.banks[bank];
    if (this.model.callRows.includes(row)) {
      const suffix = `, which preserves only the callee-saved ${bank}s. Largest live values:`;
      return ['It is live across the call at ', this.createRowLink(row), suffix];
    }
    const marginNote = livePressure[row] <= budget ?
        '; the limit includes reserved registers and results that must not overlap operands' :
        '';
    return [
      'At ', this.createRowLink(row), `, ${formatCount(livePressure[row], 'dword')} are live. `,
      `The limit is ${formatCount(budget, bank)}, ${limitReason}${marginNote}. Largest live values:`
    ];
  }

  renderSpillSteps(spill) {
    const {sourceId, bank, rows, reloadRows} = spill;
    const peakRow = this.model.findPeakPressureRow(spill);
    const users = [...new Set(reloadRows.flatMap(row => this.model.assembly[row].sourceIds))].filter(Boolean);
    const describeAccesses = (accesses, verb) => accesses.length ?
        [`${verb} by `, this.createRowLink(accesses[0], formatCount(accesses.length, 'instruction'))] :
        [`${verb} by no instruction`];
    return [
      createElement(
          'li', '', this.createValueButton(sourceId),
          createElement('p', '', ...describeAccesses(rows, 'is stored'), '.')),
      createElement(
          'li', '', createElement('p', '', ...this.describePressure(bank, peakRow)),
          ...this.renderLiveValues(bank, peakRow)),
      createElement(
          'li', '',
          createElement('p', '', ...describeAccesses(reloadRows, 'It is reloaded'), users.length ? ', for:' : '.'),
          ...this.createCollapsedList(
              'div', users, user => this.createValueButton(user), Inspector.MAX_VISIBLE_VALUES / 2))
    ];
  }
}
