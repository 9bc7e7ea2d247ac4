"""`riptide-sim check` on small assembly programs. The text in angle brackets is the fix that a program requires."""

from harness.checker import CheckerTest, format_assembly_function
from harness.toolchain import SIMULATOR

GFX1100_WAVE64 = "gfx1100+wavefrontsize64"
MFMA = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[8:11]"
WMMA = "v_wmma_f32_16x16x16_f16"
SAMPLE = "image_sample v4, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D"
SHORT_NSA = "image_load v0, [v2, v1, v4], s[0:7] dmask:1 dim:SQ_RSRC_IMG_3D"
LONG_NSA = "image_sample_d v0, [v6, v5, v4, v3, v2, v1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D"
DGEMM = "v_mfma_f64_16x16x4_f64 v[0:7], v[8:9], v[8:9], 0"

WAIT_CASES = [
    ("gfx900", "global_load_dword v0, v[2:3], off; <s_waitcnt vmcnt(0);> v_mov_b32 v1, v0", "reads v0 .* vmcnt.0"),
    ("gfx900", "global_load_dword v0, v[2:3], off; <s_waitcnt vmcnt(0);> v_mov_b32 v0, 0", "overwrites v0"),
    ("gfx900", "ds_read_b32 v0, v2; <ds_read_b32 v1, v2;> s_waitcnt lgkmcnt(1); v_mov_b32 v3, v0", "lgkmcnt.0"),
    (
        "gfx900",
        "s_load_dword s0, s[2:3], 0; s_load_dword s1, s[2:3], 4; s_waitcnt lgkmcnt(1); "
        "<s_waitcnt lgkmcnt(0);> s_mov_b32 s4, s0",
        "reads s0",
    ),
    (
        "gfx900",
        "ds_read_b32 v0, v2; s_load_dword s1, s[2:3], 4; s_waitcnt lgkmcnt(1); <s_waitcnt lgkmcnt(0);> "
        "v_mov_b32 v3, v0",
        "reads v0",
    ),
    (
        "gfx900",
        "flat_load_dword v0, v[2:3]; s_waitcnt vmcnt(0); <s_waitcnt lgkmcnt(0);> v_mov_b32 v1, v0",
        "lgkmcnt",
    ),
    (
        "gfx900",
        "flat_load_dword v0, v[2:3]; flat_load_dword v1, v[2:3]; s_waitcnt vmcnt(1) lgkmcnt(0); "
        "<s_waitcnt vmcnt(0);> v_mov_b32 v4, v0",
        "unless all the flat accesses are global",
    ),
    ("gfx900", "ds_write_b32 v0, v1; <s_waitcnt lgkmcnt(0);> s_barrier", "executes a barrier"),
    (
        "gfx1030",
        "global_load_dword v0, v[2:3], off; global_store_dword v[2:3], v1, off; s_waitcnt vmcnt(1); "
        "<s_waitcnt vmcnt(0);> v_mov_b32 v1, v0",
        "reads v0",
    ),
    ("gfx600", "buffer_store_dword v0, off, s[0:3], 0; <s_waitcnt expcnt(0);> v_mov_b32 v0, 0", "expcnt.0"),
    (
        "gfx700",
        "s_load_dword s0, s[2:3], 0; <s_waitcnt lgkmcnt(0);> s_mov_b64 vcc, 0; s_cbranch_vccz 0",
        "tests VCCZ",
    ),
    (
        "gfx803",
        "flat_load_dword v0, v[2:3]; s_waitcnt vmcnt(0); <s_waitcnt lgkmcnt(0);> v_mov_b32 v1, v0",
        "lgkmcnt",
    ),
    (
        "gfx900",
        "s_load_dword flat_scratch_lo, s[2:3], 0; <s_waitcnt lgkmcnt(0);> scratch_store_dword off, v0, s4",
        "reads flat_scratch_lo",
    ),
    (
        "gfx900",
        "ds_read_b32 v0, v2; " + "ds_write_b32 v2, v1; " * 16 + "<s_waitcnt lgkmcnt(14);> v_mov_b32 v1, v0",
        "lgkmcnt.14",
    ),
    (
        "gfx900",
        "image_load v4, v0, s[0:7] dmask:1; <s_waitcnt vmcnt(0);> s_nop 0; "
        "image_sample v4, v0, s[0:7], s[8:11] dmask:1",
        "overwrites v4",
    ),
    ("gfx1150", f"{SAMPLE}; <s_waitcnt vmcnt(0);> {SAMPLE}", "overwrites v4"),
    (
        "gfx1030",
        "exp prim v0, off, off, off; exp mrt0 v1, off, off, off; s_waitcnt expcnt(1); "
        "<s_waitcnt expcnt(0);> v_mov_b32 v0, 0",
        "overwrites v0",
    ),
    ("gfx900", "exp mrt0 v0, off, off, off; <s_waitcnt expcnt(0);> s_mov_b64 exec, 0", "overwrites exec"),
    (
        "gfx1100",
        "lds_param_load v0, attr0.x; <s_waitcnt expcnt(0);> v_interp_p10_f32 v1, v0, v2, v0 wait_exp:1",
        "exp",
    ),
    (
        "gfx1201",
        "global_load_b32 v0, v[2:3], off; <s_wait_loadcnt 0;> global_load_b32 v0, v[2:3], off",
        "loadcnt.0",
    ),
    ("gfx1201", "s_load_b32 s0, s[2:3], 0; s_wait_dscnt 0; <s_wait_kmcnt 0;> s_mov_b32 s1, s0", "kmcnt.0"),
]

CONTROL_FLOW_CASES = [
    (
        "gfx900",
        "loop: <s_waitcnt vmcnt(0);> v_mov_b32 v1, v0; global_load_dword v0, v[2:3], off; s_cbranch_scc0 loop",
        "reads v0",
    ),
    (
        "gfx900",
        "ds_read_b32 v0, v2; s_cbranch_scc0 join; s_waitcnt lgkmcnt(0); join: <s_waitcnt lgkmcnt(0);> "
        "v_mov_b32 v1, v0",
        "reads v0",
    ),
    (
        "gfx900",
        "ds_read_b32 v0, v2; s_getpc_b64 s[4:5]; here: s_add_u32 s4, s4, (far-here)&4294967295; "
        "s_addc_u32 s5, s5, (far-here)>>32; s_setpc_b64 s[4:5]; .fill 40000, 4, -1; "
        "far: <s_waitcnt lgkmcnt(0);> v_mov_b32 v1, v0",
        "reads v0",
    ),
    ("gfx900", "<s_waitcnt 0;> v_mov_b32 v0, v1; s_setpc_b64 s[30:31]", "on entry to a callable function"),
    ("gfx900", "s_waitcnt 0; ds_read_b32 v0, v2; <s_waitcnt lgkmcnt(0);> s_setpc_b64 s[30:31]", "returns before"),
    ("gfx900", "ds_read_b32 v0, v2; <s_swappc_b64 s[30:31], s[4:5];> v_mov_b32 v1, v0", "reads v0"),
    (
        "gfx900",
        "loop: v_readlane_b32 s1, v0, s0; v_readfirstlane_b32 s0, v0; s_nop 1; <s_nop 0;> s_cbranch_scc0 loop",
        "3 of 4 wait states",
    ),
    ("gfx900", "s_branch join; ds_read_b32 v0, v2; join: <s_waitcnt lgkmcnt(0);> v_mov_b32 v1, v0", "reads v0"),
    ("gfx900", "<s_branch over;> .long -1; over:", "do not decode as an instruction"),
    ("gfx900", "<s_endpgm;> s_cbranch_scc0 100", "outside the function"),
    ("gfx1010", ".long 0xbf82003f <+ 1>; .fill 64, 4, 0xbf800000", "0x3f"),
]

HAZARD_CASES = [
    ("gfx600", "v_readfirstlane_b32 s0, v0; s_nop 2; <s_nop 0;> s_load_dword s2, s[0:1], 0", "SMRD"),
    ("gfx600", "s_mov_b32 s0, 0; s_nop 2; <s_nop 0;> s_buffer_load_dword s4, s[0:3], 0", "scalar buffer load"),
    (
        "gfx803",
        "v_readfirstlane_b32 s0, v0; s_nop 3; <s_nop 0;> buffer_load_dword v1, off, s[0:3], 0",
        "VMEM reads",
    ),
    ("gfx700", "v_cmp_eq_u32 vcc, 0, v0; s_nop 2; <s_nop 0;> v_div_fmas_f32 v0, v1, v2, v3", "v_div_fmas"),
    ("gfx900", "v_mov_b32 v0, 0; s_nop 0; <s_nop 0;> v_mov_b32 v1, v0 row_shl:1", "DPP reads"),
    ("gfx900", "v_cmpx_eq_u32 vcc, 0, v0; s_nop 3; <s_nop 0;> v_mov_b32 v1, v0 row_shl:1", "DPP follows"),
    ("gfx900", "s_setreg_b32 hwreg(1), s0; s_nop 0; <s_nop 0;> s_getreg_b32 s1, hwreg(1)", "s_getreg"),
    ("gfx700", "s_setreg_b32 hwreg(1), s0; s_nop 0; <s_nop 0;> s_setreg_b32 hwreg(1), s1", "twice"),
    ("gfx900", "global_store_dwordx4 v[4:5], v[0:3], off; <s_nop 0;> v_mov_b32 v2, 0", "more than 64 bits"),
    ("gfx942", "global_store_dwordx4 v[4:5], v[0:3], off; s_nop 0; <s_nop 0;> v_mov_b32 v2, 0", "1 of 2"),
    ("gfx803", "s_mov_b32 m0, 0; <s_nop 0;> s_sendmsg 1", "message"),
    ("gfx900", "s_mov_b32 m0, 0; <s_nop 0;> s_movrels_b32 s0, s1", "address"),
    ("gfx900", "global_load_dword v0, v[2:3], off; <s_nop 0;> global_load_dword v2, v[4:5], off", "XNACK"),
    ("gfx900", "s_load_dword s0, s[0:1], 0; <s_nop 0;> s_load_dword s2, s[4:5], 0", "XNACK"),
    ("gfx942", "v_rcp_f32 v0, v1; <s_nop 0;> v_add_f32 v2, v0, v0", "transcendental"),
    ("gfx942", "v_rcp_f32 v0, v1; <s_nop 0;> global_load_lds_dword v0, s[0:1]", "transcendental"),
    ("gfx942", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1; <s_nop 0;> global_load_lds_dword v0, s[0:1]", "SDWA"),
    ("gfx942", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1; <s_nop 0;> v_mov_b32 v2, v0", "SDWA"),
    ("gfx942", "v_cmp_eq_u32 vcc, 0, v0; s_nop 0; <s_nop 0;> v_cndmask_b32 v0, v1, v2, vcc", "VALU reads it"),
    ("gfx942", "v_mov_b32 v0, 0; <s_nop 0;> v_readfirstlane_b32 s0, v0", "one lane"),
    ("gfx950", "v_mov_b32 v0, 0; s_nop 0; <s_nop 0;> v_permlane32_swap_b32 v0, v1", "v_permlane"),
    ("gfx942", f"v_mov_b32 v4, 0; s_nop 0; <s_nop 0;> {MFMA}", "an MFMA reads it"),
    ("gfx942", f"{MFMA}; s_nop 5; <s_nop 0;> v_mov_b32 v12, v0", "6 of 7"),
    ("gfx950", f"{MFMA}; s_nop 6; <s_nop 0;> v_mov_b32 v12, v0", "7 of 8"),
    ("gfx942", f"{MFMA}; s_nop 1; <s_nop 0;> v_mov_b32 v8, 0", "its addend"),
    ("gfx942", f"{MFMA}; s_nop 3; <s_nop 0;> v_mfma_f32_16x16x16_f16 v[12:15], v[6:7], v[6:7], v[2:5]", "4 of 5"),
    ("gfx90a", "v_dot4_i32_i8 v0, v1, v2, v3; s_nop 1; <s_nop 0;> v_mov_b32 v4, v0", "dot product"),
    (
        "gfx90a",
        "v_mov_b32 v9, 0; v_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[2:3], a[0:1]; <s_nop 0;> ds_write_b32 v8, v9",
        "only an MFMA of f64",
    ),
    (
        "gfx908",
        "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]; s_nop 2; <s_nop 0;> v_accvgpr_read_b32 v2, a0",
        "3 of 4",
    ),
    ("gfx908", "v_accvgpr_write_b32 a0, 0; s_nop 1; <s_nop 0;> v_accvgpr_read_b32 v2, a0", "2 of 3"),
    ("gfx1010", "global_load_dword v0, v1, s[0:1]; <s_waitcnt_depctr 0xffe3;> s_mov_b32 s0, 0", "vm_vsrc"),
    ("gfx1010", "s_load_dword s2, s[0:1], 0; <s_mov_b32 null, 0;> v_readfirstlane_b32 s0, v0", "SMEM reads"),
    ("gfx1010", "s_mov_b32 s0, exec_lo; <s_waitcnt_depctr 0xfffe;> v_cmpx_eq_u32 0, v0", "EXEC is read"),
    (
        "gfx1010",
        "ds_write_b32 v0, v1; s_branch 0; <s_waitcnt_vscnt null, 0;> global_store_dword v[0:1], v2, off",
        "followed by a branch",
    ),
    ("gfx1030", "global_atomic_fmax v[0:1], v2, off; s_nop 1; <s_nop 0;> s_denorm_mode 0", "s_denorm_mode"),
    ("gfx1100", "v_cmpx_eq_u32 0, v0; v_nop; <v_mov_b32 v1, v1;> v_permlane64_b32 v0, v1", "v_permlane"),
    ("gfx1100", "v_rcp_f32 v0, v1; v_rcp_f32 v2, v1; <v_rcp_f32 v3, v1;> v_add_f32 v4, v0, v0", "transcendental"),
    (
        "gfx1100",
        f"{WMMA} v[0:7], v[8:15], v[8:15], v[0:7]; <v_nop;> {WMMA} v[16:23], v[0:7], v[8:15], v[16:23]",
        "WMMA",
    ),
    ("gfx1100", "v_mov_b32 v1, v0; <v_nop;> lds_param_load v0, attr0.x wait_vdst:1", "wait_vdst"),
    ("gfx1100", "ds_store_b32 v0, v1; <s_waitcnt_depctr 0xffe3;> lds_param_load v0, attr0.x", "vm_vsrc"),
    ("gfx1100", "v_nop; <s_nop 0;> s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", "frees"),
    (
        GFX1100_WAVE64,
        "v_mov_b32 v0, 0; s_mov_b64 exec, -1; v_mov_b32 v1, 0; <s_waitcnt_depctr 0xfff;> v_add_f32 v2, v0, v1",
        "changed EXEC",
    ),
    (
        GFX1100_WAVE64,
        "v_cndmask_b32 v0, v1, v2, s[0:1]; s_mov_b32 s0, 0; <s_waitcnt_depctr 0xfffe;> s_mov_b32 s2, s0",
        "sa_sdst",
    ),
    (
        GFX1100_WAVE64,
        "v_cndmask_b32 v0, v1, v2, vcc; v_cmp_eq_u32 vcc, 0, v0; <s_waitcnt_depctr 0xfffd;> "
        "v_cndmask_b32 v0, v1, v2, vcc",
        "va_vcc",
    ),
    ("gfx1201", "v_mov_b32 v0, s1; s_mov_b32 s0, 0; <s_wait_alu 0xfffe;> v_mov_b32 v1, s0", "sa_sdst"),
    ("gfx1201", "v_add_co_u32 v0, s4, s4, v0; <s_wait_alu 0xf1ff;> v_mov_b32 v1, s4", "va_sdst"),
    (
        "gfx600",
        "v_readfirstlane_b32 s0, v0; s_nop 3; <s_nop 0;> buffer_load_dword v1, off, s[0:3], 0",
        "VMEM reads",
    ),
    ("gfx600", "v_interp_p1_f32 v0, v1, attr0.x; <s_nop 0;> v_readfirstlane_b32 s0, v0", "interpolation"),
    ("gfx900", "s_setvskip s0, s1; s_nop 0; <s_nop 0;> v_mov_b32 v0, 0", "VSKIP"),
    ("gfx900", "v_cmp_eq_u32 vcc, 0, v0; s_nop 3; <s_nop 0;> v_mov_b32 v0, src_vccz", "reads VCCZ"),
    ("gfx900", "ds_read_b32 v0, v2; s_waitcnt 0; <s_nop 0;> v_mov_b32 v1, v0 row_shl:1", "DPP reads"),
    ("gfx900", "global_store_dwordx4 v[4:5], v[0:3], off; <s_nop 0;> ds_read_b32 v2, v4", "more than 64 bits"),
    ("gfx942", "buffer_store_dwordx4 v[0:3], off, s[0:3], s4; <s_nop 0;> v_mov_b32 v2, 0", "0 of 1"),
    ("gfx900", "s_mov_b64 vcc, 0; s_mov_b32 vcc_lo, 1; <s_mov_b64 vcc, vcc;> s_cbranch_vccz 0", "half of VCC"),
    ("gfx900", "<s_mov_b64 vcc, 0;> s_cbranch_vccz 0", "before any write"),
    (
        "gfx700",
        "s_load_dword s0, s[2:3], 0; s_mov_b64 vcc, 0; s_waitcnt 0; <s_mov_b64 vcc, vcc;> s_cbranch_vccz 0",
        "corrupted VCCZ",
    ),
    ("gfx900", "ds_gws_sema_v gds; <s_waitcnt 0;> s_nop 0", "followed directly"),
    ("gfx900", "ds_gws_sema_v gds; s_waitcnt 0; <s_nop 0>", "s_endpgm directly"),
    ("gfx942", "global_load_lds_dword v[0:1], off; <s_waitcnt vmcnt(0);> ds_read_b32 v2, v3", "LDS is read"),
    ("gfx942", "v_fma_mixlo_f16 v0, v1, v2, v3; <s_nop 0;> v_mov_b32 v2, v0", "shifts a result"),
    ("gfx950", "v_cvt_scalef32_pk_fp4_f16 v0, v1, v2; <s_nop 0;> v_mov_b32 v2, v0", "shifts a result"),
    (
        "gfx908",
        "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]; s_nop 0; <s_nop 0;> "
        "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]",
        "1 of 2",
    ),
    ("gfx908", "v_mov_b32 v9, 0; v_accvgpr_read_b32 v2, a0; <s_nop 0;> ds_write_b32 v8, v9", "only an AGPR move"),
    ("gfx90a", "v_mfma_f32_16x16x4f32 v[0:3], v8, v9, v[4:7]; s_nop 9; <s_nop 0;> v_mov_b32 v4, 0", "10 of 11"),
    ("gfx942", f"{MFMA}; s_nop 3; <s_nop 0;> v_mfma_f32_16x16x16_bf16 v[0:3], v[4:5], v[6:7], v[0:3]", "4 of 5"),
    (
        "gfx950",
        "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:15], v[8:15], v[0:3]; s_nop 8; <s_nop 0;> "
        "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:11], v[8:11], v[0:3] cbsz:4 blgp:4",
        "9 of 10",
    ),
    ("gfx950", f"{DGEMM}; s_nop 15; s_nop 1; <s_nop 0;> v_mov_b32 v0, 0", "18 of 19"),
    ("gfx9-4-generic", f"{DGEMM}; s_nop 15; s_nop 1; <s_nop 0;> v_mov_b32 v10, v0", "18 of 19"),
    (
        "gfx1010",
        "ds_write_b32 v0, v1; s_branch 0; <s_waitcnt_vscnt null, 0;> flat_store_dword v[0:1], v2",
        "followed by a branch",
    ),
    (
        "gfx1010",
        "global_store_dword v0, v1, s[0:1]; s_waitcnt 0; <s_waitcnt_depctr 0xffe3;> s_mov_b32 s0, 0",
        "vm_vsrc",
    ),
    ("gfx1010", f"v_writelane_b32 v2, s8, 3; <s_nop 0;> {SHORT_NSA}", "v_writelane"),
    ("gfx1030", f"s_mov_b32 exec_lo, s12; <s_nop 0;> {LONG_NSA}", "long NSA"),
    ("gfx1030", "v_cmpx_eq_u32 0, v0; <v_mov_b32 v1, v1;> v_permlane16_b32 v0, v1, s0, s1", "v_permlane"),
    ("gfx1030", "s_load_dword s2, s[0:1], 0; <s_nop 0;> s_dcache_inv", "invalidation"),
    ("gfx1030", "s_dcache_inv; <s_nop 0;> s_load_dword s2, s[0:1], 0", "invalidation"),
    (
        "gfx1100",
        "v_mov_b32 v0, 0; <s_waitcnt_depctr 0xfff;> v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v2",
        "parity",
    ),
    (
        "gfx1100",
        "v_mov_b32 v1, v0; v_rcp_f32 v2, v3; <s_waitcnt_depctr 0xfff;> lds_param_load v0, attr0.x wait_vdst:1",
        "wait_vdst:0",
    ),
    ("gfx1150", "<s_waitcnt_depctr 0xfff;> v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v2", "parity"),
    ("gfx1150", "exp mrt0 v0, off, off, off; <s_setprio 0;> s_nop 0", "s_setprio 0"),
    (
        GFX1100_WAVE64,
        "v_cndmask_b32 v0, v1, v2, vcc; v_mov_b32 v3, s4; v_cmp_eq_u32 vcc, 0, v0; <s_waitcnt_depctr 0xfffd;> "
        "v_cndmask_b32 v0, v1, v2, vcc",
        "va_vcc",
    ),
    (
        GFX1100_WAVE64,
        "v_cndmask_b32 v0, v1, v2, s[0:1]; s_mov_b32 s0, 0; s_waitcnt_depctr 0xfffe; s_mov_b32 s0, 1; "
        "<s_waitcnt_depctr 0xfffe;> s_mov_b32 s2, s0",
        "sa_sdst",
    ),
    ("gfx1201", "s_setprio 1; <s_nop 0;> s_getreg_b32 s0, hwreg(4)", "s_getreg"),
]

# Each row has a target, a faulty instruction, a correct replacement and the pattern of the diagnostic.
RESTRICTION_CASES = [
    ("gfx1030", ".long 0x7e0002fa, 0xff014200", "v_mov_b32 v0, v0 row_shl:1", "is illegal"),
    ("gfx1201", ".long 0x7e0002fa, 0xff014200", ".long 0x7e04b380", "is illegal"),  # v_frexp_mant_f16 v2.l, v0.h
    ("gfx1010", "s_inst_prefetch 1", "s_nop 0", "hang"),
    ("gfx1010", LONG_NSA, SHORT_NSA, "more than five"),
    ("gfx1010", f"s_clause 1; {SHORT_NSA}; s_nop 0", f"s_clause 1; s_nop 0; s_nop 0; {SHORT_NSA}", "in a clause"),
    ("gfx1100", "s_clause 32", "s_clause 31", "too long"),
    ("gfx900", "scratch_load_dword v0, off, s0 offset:-4", "scratch_load_dword v0, v1, off offset:-4", "negative"),
    ("gfx1010", "scratch_load_ubyte v0, v1, off offset:-3", "scratch_load_ubyte v0, v1, off offset:-4", "negative"),
    ("gfx90a", "image_load v0, v1, s[0:7] dmask:1", "image_load v0, v2, s[0:7] dmask:1", "even VGPR"),
    (
        "gfx1100",
        "ds_ordered_count v0, v0 gds; s_waitcnt 0; s_nop 0",
        "ds_ordered_count v1, v0 gds; s_waitcnt 0; s_nop 0",
        "replayed",
    ),
    ("gfx1100", "v_mad_u64_u32 v[0:1], null, v0, v2, 0", "v_mad_u64_u32 v[0:1], null, v3, v2, 0", "a source"),
    (
        "gfx1100",
        "v_mad_u64_u32 v[2:3], null, v4, 3, v[2:3]",
        "v_mad_u64_u32 v[2:3], null, v4, 3, v[1:2]",
        "a source",
    ),
    (
        "gfx950",
        "v_cvt_scalef32_2xpk16_fp6_f32 v[0:5], v[0:15], v[16:31], v32",
        "v_cvt_scalef32_2xpk16_fp6_f32 v[34:39], v[0:15], v[16:31], v32",
        "a source",
    ),
    (GFX1100_WAVE64, "v_cmp_gt_u32 s[2:3], v0, s2", "v_cmp_gt_u32 s[2:3], v0, s3", "second pass"),
    (
        GFX1100_WAVE64,
        "v_add_co_u32 v0, s[2:3], v0, s2",
        "v_add_co_ci_u32 v0, s[2:3], v0, v1, s[2:3]",
        "second pass",
    ),
    (
        "gfx950",
        "v_pk_mul_f32 v[0:1], v[2:3], v[4:5] op_sel:[0,1]",
        "v_pk_mul_f32 v[0:1], v[4:5], v[2:3] op_sel:[1,0]",
        "op_sel",
    ),
    (
        "gfx9-4-generic",
        "v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[6:7] op_sel:[0,0,1]",
        "v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[6:7] op_sel:[1,0,0]",
        "op_sel",
    ),
    ("gfx942", "v_cvt_f32_fp8_e32 v0, v1", "v_cvt_f32_fp8_e64 v0, v1", "VOP1"),
    (
        "gfx1201",
        "v_dual_cndmask_b32 v0, s0, v2 :: v_dual_mov_b32 v1, v3",
        "v_dual_cndmask_b32 v0, v4, v2 :: v_dual_mov_b32 v1, v3",
        "two SGPRs",
    ),
]

KERNEL_DESCRIPTOR = """
.rodata
.p2align 6
.amdhsa_kernel f
.amdhsa_next_free_vgpr {vgprs}
.amdhsa_next_free_sgpr 16
.end_amdhsa_kernel
"""


class StaticCheckerTest(CheckerTest):
    def test_missing_waits_are_reported(self):
        self.assert_fixes_are_required(WAIT_CASES, epilogue="; s_endpgm")

    def test_analysis_follows_branches_and_calls(self):
        self.assert_fixes_are_required(CONTROL_FLOW_CASES, epilogue="; s_endpgm")

    def test_unmitigated_hazards_are_reported(self):
        self.assert_fixes_are_required(HAZARD_CASES, epilogue="; s_endpgm")

    def test_restricted_instructions_are_reported(self):
        for target, faulty, correct, pattern in RESTRICTION_CASES:
            self.assert_only_faulty_program_is_reported(
                target, faulty + "; s_endpgm", correct + "; s_endpgm", pattern
            )

    def test_flat_accesses_in_gfx8_kernel_count_as_global(self):
        code = format_assembly_function(
            "f", "flat_load_dword v0, v[2:3]; s_waitcnt vmcnt(0); v_mov_b32 v1, v0; s_endpgm"
        )
        self.assertEqual(self.check_assembly("gfx803", code + KERNEL_DESCRIPTOR.format(vgprs=4))[0], 0)

    def test_registers_read_by_erratum_must_be_allocated(self):
        for target, instruction, directive in (
            ("gfx942", "v_lshlrev_b64 v[0:1], v7, v[0:1]", ".amdhsa_accum_offset {vgprs}"),
            ("gfx810", "buffer_store_format_d16_xyz v[6:7], off, s[0:3], 0", ""),
            ("gfx810", "image_load v[6:7], v0, s[0:7] dmask:15 d16", ""),
        ):
            descriptor = KERNEL_DESCRIPTOR.replace(".end", directive + "\n.end")
            code = format_assembly_function("f", instruction + "; s_endpgm")
            with self.subTest(target=target):
                self.assertEqual(self.check_assembly(target, code + descriptor.format(vgprs=16))[0], 0)
                self.assertIn("but f declares 8", self.check_assembly(target, code + descriptor.format(vgprs=8))[1])

    def test_clause_hazard_is_ignored_without_xnack(self):
        program = format_assembly_function(
            "f", "global_load_dword v0, v[2:3], off; global_load_dword v2, v[4:5], off; s_endpgm"
        )
        self.assemble_object(program, "-mcpu=gfx900", "-mattr=-xnack", output="a.o")
        self.assertEqual(
            self.run_checked(SIMULATOR, "check", "a.o"), b"0 findings in 3 instructions of 1 function\n"
        )

    def test_vgpr_count_must_cover_kernel_and_callees(self):
        call = (
            "s_getpc_b64 s[4:5]; s_add_u32 s4, s4, g@rel32@lo+4; s_addc_u32 s5, s5, g@rel32@hi+12; "
            "s_swappc_b64 s[6:7], s[4:5]; s_endpgm"
        )
        callee = format_assembly_function("g", "s_waitcnt 0; v_mov_b32 v8, 0; s_setpc_b64 s[6:7]")
        for code in (
            format_assembly_function("f", "v_mov_b32 v8, 0; s_endpgm"),
            format_assembly_function("f", call) + callee,
        ):
            self.assertEqual(self.check_assembly("gfx900", code + KERNEL_DESCRIPTOR.format(vgprs=9))[0], 0)
            status, output = self.check_assembly("gfx900", code + KERNEL_DESCRIPTOR.format(vgprs=8))
            self.assertEqual(status, 1)
            self.assertIn("`v_mov_b32_e32 v8, 0` needs 9 VGPRs, but f declares 8", output)

    def test_missing_entry_wait_is_reported_once_for_each_counter(self):
        code = format_assembly_function("f", "v_mov_b32 v1, v0; s_setpc_b64 s[30:31]")
        output = self.check_assembly("gfx942", code)[1]
        self.assertEqual((output.count("vmcnt(0)"), output.count("lgkmcnt(0)")), (1, 1), output)

    def test_non_elf_input_is_rejected(self):
        result = self.run_command(SIMULATOR, "check", self.write_file("a.o", "text"))
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr.decode(), "error: .*a.o")
