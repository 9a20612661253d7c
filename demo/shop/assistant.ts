import { signIn } from './account.js';
import { IN_PAGE_TOOLS } from './in-page-tools.js';

/** The button that opens and closes the panel with `<tool-agent>`. */
export function offerAssistant(): void {
  const button = document.querySelector('#ask') as HTMLElement;
  const panel = document.querySelector('#assistant') as HTMLElement;
  const template = panel.querySelector('template') as HTMLTemplateElement;
  const agent = template.content.firstElementChild as HTMLElement;
  button.addEventListener('click', async () => {
    panel.hidden = !panel.hidden;
    button.ariaExpanded = String(!panel.hidden);
    if (!agent.isConnected) {
      signIn(Object.assign(agent, { pageTools: IN_PAGE_TOOLS }));
      panel.append(agent);
    }
    await customElements.whenDefined('tool-agent');
    if (!panel.hidden) agent.focus();
  });
}
