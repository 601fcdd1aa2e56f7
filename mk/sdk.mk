# The SDKs: the JavaScript one serves the pages, and each sample is a starter for `game new`.
EMBEDDED += static/sdk/runjudge.js=sdk/javascript/runjudge.js
