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
    console.log(`REPORT ${JSON.stringify({ board: await page.locator('#board').innerText() })}`);
} finally {
    await browser.close();
}
