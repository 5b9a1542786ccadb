// One wave can show only that it is not held. test/emulator/checks/grid-barriers.test.js has the rest.
import { worked } from "./suite.js";

const SET_UP = "s_mov_b32 m0, 0; v_mov_b32 v0, 0; v_mov_b32 v2, 2; ds_gws_init v0 gds";
const TAKE = "ds_gws_sema_p gds";

const passes = (behaviour, code) => ({
  behaviour,
  target: "gfx90a",
  code: `${SET_UP}; ${code}; s_mov_b32 s20, 1`,
  expect: { scalars: { 20: 1 } },
});

worked([
  passes("a grid barrier of one wave is passed at once", "ds_gws_barrier v0 gds"),
  passes("a semaphore that is raised can be taken", `ds_gws_sema_v gds; ${TAKE}`),
  passes("a semaphore that is raised by two can be taken twice", `ds_gws_sema_br v2 gds; ${TAKE}; ${TAKE}`),
  passes("releasing all keeps a semaphore's count", `ds_gws_sema_v gds; ds_gws_sema_release_all gds; ${TAKE}`),
]);
