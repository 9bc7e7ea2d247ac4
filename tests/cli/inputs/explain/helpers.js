const queryAll = selector => [...document.querySelectorAll(selector)];
const getTexts = selector => queryAll(selector).map(node => node.textContent.trim());
const clickByText = (selector, text) => queryAll(selector).find(node => node.textContent.includes(text)).click();
const getChainSteps = () =>
  queryAll('.chain > li').map(step => [...step.querySelectorAll('code, .note, p')].map(part => part.textContent));
const collectChains = kind => (clickByText('#kinds button', kind), queryAll('#remarks .line').map((_, index) => {
  queryAll('#remarks .line')[index].click();
  return getChainSteps();
}));
const dispatchEventOn = (selector, type) => queryAll(selector)[0].dispatchEvent(new Event(type));
const selectFunction = index => (queryAll('#functions')[0].value = index, dispatchEventOn('#functions', 'change'));
