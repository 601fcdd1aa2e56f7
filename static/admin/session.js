// The admin's token or key, which this tab keeps until it is closed, and requests that carry it.
import { ApiError, noAnswer, readJson, send } from "../lib/api.js";
import { withQuery } from "../lib/router.js";
import { recall, remember, saveFile } from "../lib/storage.js";

const CSV_PAGE = 1000;

class AdminSession extends EventTarget {
  /** @type {string | null} */
  token = recall("admin", "sessionStorage");
  /** @type {{name: string, role: string} | null} */
  key = recall("admin-key", "sessionStorage");
  /** The server stopped taking the token while it was in use. */
  refused = false;

  /** Is the key an owner's, or of this role? @param {string} [role] */
  has(role) {
    return ["owner", role].includes(this.key?.role ?? "owner");
  }

  /** @param {string} token */
  async signIn(token) {
    // fetch would refuse such a header before any server could.
    if (/[^ -~]/.test(token))
      throw new Error("That has characters which no token has. Copy it again, and paste it here.");
    this.key = await readJson(await send("/v1/admin/me", { token }));
    remember("admin-key", this.key, "sessionStorage");
    this.#keep(token);
  }

  signOut({ refused = false } = {}) {
    this.refused = refused;
    this.#keep(null);
  }

  /** @param {string | null} token */
  #keep(token) {
    remember("admin", (this.token = token), "sessionStorage");
    this.dispatchEvent(new Event("change"));
  }
}

export const session = new AdminSession();

/**
 * @param {string} route under /v1/admin
 * @param {string} [method]
 * @param {object} [body]
 * @param {Record<string, string>} [headers]
 */
async function sendAsAdmin(route, method, body, headers) {
  try {
    return await send(`/v1/admin${route}`, { method, body, headers, token: session.token });
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) session.signOut({ refused: true });
    throw error;
  }
}

/** @type {(...request: Parameters<typeof sendAsAdmin>) => Promise<any>} */
export async function admin(...request) {
  return readJson(await sendAsAdmin(...request));
}

/** @param {string} route under /v1/admin */
export async function adminFile(route) {
  return (await sendAsAdmin(route)).blob().catch(noAnswer);
}

/**
 * Saves every page of a list as one CSV file. The server makes its cells safe in a spreadsheet.
 * @param {string} list
 * @param {import("../lib/types.js").Query} filters
 */
export async function saveCsv(list, filters) {
  const pages = [];
  /** @type {string | null} */
  let cursor = null;
  do {
    const response = await sendAsAdmin(
      withQuery(`/${list}`, { ...filters, format: "csv", limit: CSV_PAGE, cursor }),
    );
    const text = await response.text().catch(noAnswer);
    // Without a byte order mark, Excel misreads names that are not ASCII.
    pages.push(cursor ? text.slice(text.indexOf("\n") + 1) : `\ufeff${text}`);
    cursor = response.headers.get("X-Next-Cursor");
  } while (cursor);
  saveFile(new Blob(pages, { type: "text/csv" }), `${list}.csv`);
}
