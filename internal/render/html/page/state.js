// Keeps what is shown in the address, so that Back and links work.

// state holds view, workload, side, and what the view has chosen.
let state = {};
let shownHash;

function hashOf(fields) {
  return "#" + new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null && value !== ""));
}

// linkTo returns the address of a view, with the same workload, side and metric.
function linkTo(view, fields) {
  return hashOf({ view, workload: state.workload, side: state.side, metric: state.metric, ...fields });
}

// go changes the state, and draws the view again.
function go(fields) {
  location.hash = hashOf({ ...state, ...fields });
}

// remember records a choice that the view has drawn by itself.
function remember(fields) {
  Object.assign(state, fields);
  location.replace((shownHash = hashOf(state)));
}

function followAddress(draw) {
  const follow = () => {
    if (location.hash === shownHash) return;
    shownHash = location.hash;
    state = Object.fromEntries(new URLSearchParams(shownHash.slice(1)));
    draw();
  };
  addEventListener("hashchange", follow);
  follow();
}
