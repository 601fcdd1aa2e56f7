// The standard leaves these functions approximate, and browsers differ in the last digit. Here they
// are musl's, as WebAssembly, whose arithmetic is exact everywhere.
import { page, words } from "../frame/patch.js";
import { LIBM_BASE64 } from "../vendor/libm.js";

const ONE_ARGUMENT = `acos acosh asin asinh atan atanh cbrt cos cosh exp expm1 log log10 log1p log2
  sin sinh tan tanh`;

export function installMath() {
  const binary = atob(LIBM_BASE64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  /** @type {any} */
  const libm = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
  const { atan2, hypot, pow } = libm;
  for (const name of words(ONE_ARGUMENT)) page.Math[name] = libm[name];
  Math.atan2 = atan2;
  // In C, 1 to any power is 1, and so is -1 to an infinite one.
  Math.pow = (base, power) =>
    Math.abs(base) === 1 && !Number.isFinite(+power) ? NaN : pow(base, power);
  Math.hypot = (...sides) => {
    let length = 0;
    for (let i = 0; i < sides.length; i++) length = hypot(length, sides[i]);
    return length;
  };
}
