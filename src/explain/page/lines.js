// Virtualised lists and syntax highlighting. Text from the input is only ever inserted as text nodes.

const getElement = id => document.getElementById(id);

function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(child => child || child === 0));
  return node;
}
const createSpan = (className, ...children) => createElement('span', className, ...children);

function createButton(className, onclick, ...children) {
  return Object.assign(createElement('button', className, ...children), {onclick});
}

/** A scrolling list that creates DOM nodes only for the visible lines. */
class VirtualList {
  constructor(id, lineHeight, renderLine, onClick) {
    Object.assign(this, {viewport: getElement(id), content: createElement('div'), lineHeight, renderLine, onClick});
    this.viewport.append(this.content);
    this.viewport.onscroll = () => this.render();
    new ResizeObserver(() => this.render()).observe(this.viewport);
    this.reset(0);
  }

  reset(lineCount) {
    this.lineCount = lineCount;
    this.content.style.height = `${lineCount * this.lineHeight}px`;
    this.viewport.scrollTo(0, 0);
    this.selectLines([]);
  }

  /** Highlights `lines`, and scrolls to `currentLine`, or else to the first of `lines` if none is visible. */
  selectLines(lines, currentLine) {
    this.selectedLines = new Set(lines);
    this.currentLine = currentLine;
    const {scrollTop, clientHeight} = this.viewport;
    const isVisible = line =>
        line * this.lineHeight >= scrollTop && (line + 1) * this.lineHeight <= scrollTop + clientHeight;
    const targetLines = currentLine === undefined ? lines : [currentLine];
    if (targetLines.length && !targetLines.some(isVisible))
      this.viewport.scrollTop = targetLines[0] * this.lineHeight - clientHeight / 3;
    this.render();
  }

  render() {
    const first = Math.floor(this.viewport.scrollTop / this.lineHeight);
    const end = Math.min(this.lineCount, first + Math.ceil(this.viewport.clientHeight / this.lineHeight) + 1);
    const lines = [];
    for (let index = first; index < end; ++index) {
      const line = createElement('div', 'line', ...this.renderLine(index));
      line.classList.toggle('selected', this.selectedLines.has(index));
      line.classList.toggle('current', index === this.currentLine);
      line.style.top = `${index * this.lineHeight}px`;
      // Ignore the click that ends a text selection.
      line.onclick = () => getSelection().isCollapsed && this.onClick(index);
      lines.push(line);
    }
    this.content.replaceChildren(...lines);
  }
}

/** Wraps each match of `pattern` in a span. Capture group N selects the CSS class `classes[N - 1]`. */
function highlightSyntax(text, pattern, classes) {
  const parts = [];
  let position = 0;
  for (const match of text.matchAll(pattern)) {
    parts.push(text.slice(position, match.index), createSpan(classes[match.slice(1).findIndex(Boolean)], match[0]));
    position = match.index + match[0].length;
  }
  const line = createSpan('text');
  for (const part of [...parts, text.slice(position)]) line.append(part);
  return line;
}

const highlightInstruction = text => highlightSyntax(
    text,
    /(^s_(?:wait|nop|delay|clause).*)|(^\S+|v_dual\S+)|(\bv(?:\d+|\[.*?\]))|(\ba(?:\d+|\[.*?\]))|(\bs(?:\d+|\[.*?\]))/g,
    ['wait', 'operation', ...BANKS.map(bank => `register ${bank}`)]);

const highlightIr = text => highlightSyntax(
    text, /(%(?:[\w.$-]+|".*?"))|(^[^\s]+:|(?<=^ {2}|^ {2}%\S+ = )[a-z]+)|(;.*)/g,
    ['register VGPR', 'operation', 'muted']);
