// Opens the JavaScript sample in Chromium, and clicks the given cells: node FILE URL CELL...
import { chromium } from 'playwright-core';

const [url, ...cells] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
try {
    const page = await browser.newPage();
    page.setDefaultTimeout(100000);
    page.on('pageerror', (error) => { throw error; });
    await page.goto(url);
    await page.waitForFunction('Boolean(document.getElementById("start").onsubmit)');
    await page.getByLabel('Name').fill('ada');
    await page.getByRole('button', { name: 'Play' }).click();
    for (const cell of cells) await page.locator('#grid button').nth(Number(cell)).click();
    await page.getByText('Your run is accepted.').waitFor();
    // After a reload only localStorage knows who this is, and only its owner may see the replay.
    await page.reload();
    await page.getByRole('button', { name: 'Watch' }).click();
    await page.getByText(`Moves: ${cells.length}`).waitFor();

    // Another device, with two tabs that register at once and then link to the first.
    const other = await browser.newContext();
    other.setDefaultTimeout(100000);
    const tabs = [await other.newPage(), await other.newPage()];
    for (const [index, tab] of tabs.entries()) {
        await tab.goto(url);
        await tab.getByText('Another device').click();
        await tab.getByRole('button', { name: 'Show a code' }).waitFor();
        await tab.getByLabel('Name').fill(`twin ${index + 2}`);
    }
    await Promise.all(tabs.map((tab) => tab.evaluate('document.forms.start.requestSubmit()')));
    for (const tab of tabs) await tab.getByText('Moves: 0').waitFor();
    const twins = await Promise.all(tabs.map((tab) => tab.getByLabel('Name').inputValue()));
    await page.getByText('Another device').click();
    await page.getByRole('button', { name: 'Show a code' }).click();
    const [, code] = (await page.getByText('on your other device').innerText()).split(' ');
    await tabs[0].getByLabel('Link code').fill(code);
    await tabs[0].getByRole('button', { name: 'Link' }).click();
    await tabs[0].getByText('Welcome, ada.').waitFor();
    console.log(`REPORT ${JSON.stringify({ twins, board: await page.locator('#board').innerText() })}`);
} finally {
    await browser.close();
}
