/* ---- boards ---- */
