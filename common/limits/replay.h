/* ---- replay ---- */
