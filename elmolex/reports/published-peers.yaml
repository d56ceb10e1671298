# Words, Sentences and LAS from raw text, on the test sets, as their authors publish them.
# `UDPipe 2` is its models for UD 2.15 (Straka; models-2.15/EVALUATION-server.txt in its repository).
# `Stanza` is version 1.5.1 on UD 2.12 (its website's table of performance).
af_afribooms: {UDPipe 2: [99.94, 99.65, 87.46], Stanza: [99.99, 99.65, 86.14]}
ar_padt: {UDPipe 2: [94.58, 82.09, 74.79], Stanza: [98.03, 83.56, 79.77]}
be_hse: {UDPipe 2: [99.37, 86.58, 85.09], Stanza: [98.43, 88.39, 82.68]}
bg_btb: {UDPipe 2: [99.91, 94.17, 91.80], Stanza: [99.96, 96.50, 91.09]}
ca_ancora: {UDPipe 2: [99.94, 99.49, 93.22], Stanza: [99.95, 99.57, 91.66]}
cop_scriptorium: {UDPipe 2: [75.42, 28.57, 50.26], Stanza: [88.63, 34.09, 64.43]}
cs_cac: {UDPipe 2: [99.99, 99.68, 94.95], Stanza: [99.57, 100.00, 88.71]}
cs_cltt: {UDPipe 2: [99.32, 96.92, 89.09], Stanza: [99.23, 98.23, 79.71]}
cs_fictree: {UDPipe 2: [99.99, 98.95, 94.74], Stanza: [99.97, 99.07, 90.80]}
cs_pdt: {UDPipe 2: [99.93, 93.37, 93.55], Stanza: [99.97, 94.62, 90.18]}
cu_proiel: {UDPipe 2: [100.00, 40.05, 73.64], Stanza: [100.00, 40.27, 74.64]}
cy_ccg: {UDPipe 2: [99.56, 97.79, 81.57], Stanza: [99.68, 97.79, 80.25]}
da_ddt: {UDPipe 2: [99.82, 89.80, 86.71], Stanza: [99.97, 91.81, 86.61]}
de_gsd: {UDPipe 2: [99.67, 83.63, 83.53], Stanza: [99.60, 83.84, 81.80]}
de_hdt: {UDPipe 2: [99.90, 92.39, 96.00], Stanza: [100.00, 97.36, 93.56]}
el_gdt: {UDPipe 2: [99.87, 90.19, 91.13], Stanza: [99.90, 93.66, 88.87]}
el_gud: {UDPipe 2: [99.92, 94.98, 90.15], Stanza: [99.89, 98.16, 85.33]}
en_atis: {UDPipe 2: [100.00, 80.03, 92.71], Stanza: [100.00, 87.55, 92.61]}
en_eslspok: {UDPipe 2: [99.87, 88.60, 92.68], Stanza: [100.00, 92.81, 90.73]}
en_ewt: {UDPipe 2: [99.01, 87.55, 89.14], Stanza: [98.92, 89.16, 86.77]}
en_gum: {UDPipe 2: [99.71, 96.06, 91.23], Stanza: [99.69, 95.34, 88.24]}
en_lines: {UDPipe 2: [99.93, 87.77, 88.44], Stanza: [99.96, 88.63, 85.04]}
en_partut: {UDPipe 2: [99.72, 99.02, 91.86], Stanza: [99.63, 100.00, 88.36]}
es_ancora: {UDPipe 2: [99.95, 98.69, 92.15], Stanza: [99.96, 98.49, 91.30]}
es_gsd: {UDPipe 2: [99.73, 93.84, 90.36], Stanza: [99.80, 95.60, 89.57]}
et_edt: {UDPipe 2: [99.94, 91.46, 86.50], Stanza: [99.97, 92.88, 83.81]}
et_ewt: {UDPipe 2: [98.63, 78.03, 80.27], Stanza: [98.79, 79.57, 72.94]}
eu_bdt: {UDPipe 2: [99.97, 99.83, 84.98], Stanza: [99.98, 100.00, 83.20]}
fa_perdt: {UDPipe 2: [99.66, 99.83, 91.39], Stanza: [99.46, 99.73, 90.80]}
fa_seraji: {UDPipe 2: [99.65, 98.75, 88.85], Stanza: [99.72, 99.25, 87.96]}
fi_ftb: {UDPipe 2: [99.91, 86.84, 87.61], Stanza: [99.98, 90.13, 88.63]}
fi_tdt: {UDPipe 2: [99.70, 90.82, 88.38], Stanza: [99.70, 90.70, 88.31]}
fo_farpahc: {UDPipe 2: [99.74, 92.77, 82.48], Stanza: [99.64, 93.94, 80.07]}
fr_gsd: {UDPipe 2: [98.95, 94.67, 91.56], Stanza: [99.50, 95.03, 91.28]}
fr_parisstories: {UDPipe 2: [99.64, 93.36, 77.40], Stanza: [99.56, 92.80, 73.95]}
fr_partut: {UDPipe 2: [99.42, 98.64, 93.25], Stanza: [99.42, 100.00, 89.58]}
fr_rhapsodie: {UDPipe 2: [99.16, 99.82, 84.65], Stanza: [99.52, 99.82, 80.72]}
fr_sequoia: {UDPipe 2: [99.12, 88.77, 92.72], Stanza: [99.64, 87.46, 91.57]}
fro_profiterole: {UDPipe 2: [99.82, 100.00, 87.47]}
ga_idt: {UDPipe 2: [99.88, 97.58, 81.64], Stanza: [99.75, 97.24, 81.51]}
ga_twittirish: {UDPipe 2: [98.50, 46.62, 72.60], Stanza: [98.51, 56.98, 67.60]}
gd_arcosg: {UDPipe 2: [97.42, 61.26, 76.41], Stanza: [98.86, 64.54, 77.81]}
gl_ctg: {UDPipe 2: [99.22, 97.22, 82.85], Stanza: [99.37, 99.30, 81.95]}
gl_treegal: {UDPipe 2: [98.74, 87.99, 79.18], Stanza: [98.53, 88.02, 71.86]}
got_proiel: {UDPipe 2: [100.00, 31.12, 72.55], Stanza: [100.00, 40.33, 72.87]}
grc_perseus: {UDPipe 2: [99.97, 98.85, 74.40], Stanza: [99.99, 98.93, 73.97]}
grc_proiel: {UDPipe 2: [99.98, 49.19, 78.22], Stanza: [100.00, 52.00, 79.02]}
grc_ptnk: {UDPipe 2: [99.97, 55.12, 83.91]}
gv_cadhan: {UDPipe 2: [97.36, 98.25, 84.14], Stanza: [97.55, 99.74, 84.79]}
hbo_ptnk: {UDPipe 2: [76.05, 98.06, 54.01], Stanza: [93.60, 98.18, 72.72]}
he_htb: {UDPipe 2: [85.10, 99.69, 68.06], Stanza: [92.29, 100.00, 77.18]}
he_iahltknesset: {UDPipe 2: [87.98, 100.00, 68.88]}
he_iahltwiki: {UDPipe 2: [88.64, 96.78, 74.01], Stanza: [94.61, 96.78, 81.19]}
hi_hdtb: {UDPipe 2: [100.00, 98.72, 92.39], Stanza: [100.00, 99.52, 92.46]}
hr_set: {UDPipe 2: [99.93, 94.79, 89.48], Stanza: [99.96, 97.08, 86.95]}
hu_szeged: {UDPipe 2: [99.85, 95.89, 84.66], Stanza: [99.86, 97.21, 78.61]}
hy_armtdp: {UDPipe 2: [99.28, 95.70, 82.10], Stanza: [99.48, 99.46, 61.80]}
hy_bsut: {UDPipe 2: [99.79, 98.73, 85.52], Stanza: [99.86, 98.23, 77.20]}
hyw_armtdp: {UDPipe 2: [99.89, 98.68, 84.87], Stanza: [99.91, 99.56, 82.83]}
id_csui: {UDPipe 2: [99.45, 91.01, 82.20], Stanza: [99.26, 90.76, 78.55]}
id_gsd: {UDPipe 2: [99.49, 93.04, 81.86], Stanza: [99.64, 93.04, 80.83]}
is_gc: {UDPipe 2: [99.72, 94.64, 79.03], Stanza: [99.70, 95.80, 75.45]}
is_icepahc: {UDPipe 2: [99.82, 92.69, 83.25], Stanza: [99.84, 93.07, 82.85]}
is_modern: {UDPipe 2: [99.44, 94.59, 82.73], Stanza: [99.24, 94.40, 79.40]}
it_isdt: {UDPipe 2: [99.74, 99.07, 92.95], Stanza: [99.79, 99.07, 91.61]}
it_markit: {UDPipe 2: [99.62, 98.24, 84.70], Stanza: [99.67, 99.12, 80.63]}
it_old: {UDPipe 2: [99.08, 97.76, 80.93]}
it_parlamint: {UDPipe 2: [99.42, 94.12, 89.98], Stanza: [99.01, 95.83, 81.45]}
it_partut: {UDPipe 2: [99.73, 100.00, 93.79], Stanza: [99.82, 100.00, 91.47]}
it_postwita: {UDPipe 2: [99.36, 49.53, 79.20], Stanza: [99.34, 61.71, 79.30]}
it_twittiro: {UDPipe 2: [98.94, 46.67, 78.28], Stanza: [98.91, 57.78, 73.55]}
it_vit: {UDPipe 2: [99.75, 95.06, 89.31], Stanza: [99.61, 95.93, 87.40]}
ja_gsd: {UDPipe 2: [96.17, 100.00, 87.37], Stanza: [97.37, 99.72, 89.29]}
ja_gsdluw: {UDPipe 2: [95.18, 99.72, 85.69], Stanza: [96.32, 99.72, 87.36]}
ka_glc: {UDPipe 2: [99.12, 95.88, 78.90]}
ko_gsd: {UDPipe 2: [99.87, 93.93, 84.65], Stanza: [99.90, 96.29, 82.48]}
ko_kaist: {UDPipe 2: [100.00, 100.00, 87.20], Stanza: [100.00, 99.93, 85.50]}
ko_ksl: {UDPipe 2: [100.00, 99.22, 86.38]}
ky_ktmu: {UDPipe 2: [99.16, 98.03, 72.59], Stanza: [99.06, 98.14, 58.77]}
la_ittb: {UDPipe 2: [99.98, 91.79, 87.54], Stanza: [99.99, 80.66, 86.80]}
la_llct: {UDPipe 2: [99.99, 99.49, 94.38], Stanza: [99.99, 99.32, 94.88]}
la_perseus: {UDPipe 2: [98.23, 99.09, 70.09], Stanza: [99.97, 98.93, 63.16]}
la_proiel: {UDPipe 2: [99.85, 37.40, 72.36], Stanza: [99.98, 43.10, 73.99]}
la_udante: {UDPipe 2: [99.60, 98.45, 69.64], Stanza: [99.30, 98.22, 58.84]}
lt_alksnis: {UDPipe 2: [99.91, 87.87, 79.35], Stanza: [99.94, 89.93, 72.75]}
lt_hse: {UDPipe 2: [97.30, 97.30, 62.35], Stanza: [97.86, 52.75, 38.25]}
lv_lvtb: {UDPipe 2: [99.27, 98.09, 86.56], Stanza: [99.81, 98.15, 85.77]}
lzh_kyoto: {UDPipe 2: [97.94, 46.37, 65.95], Stanza: [97.85, 49.57, 65.80]}
mr_ufal: {UDPipe 2: [94.16, 92.63, 60.34], Stanza: [92.89, 89.36, 59.56]}
mt_mudt: {UDPipe 2: [99.84, 86.29, 79.54], Stanza: [99.85, 85.35, 78.22]}
myv_jr: {UDPipe 2: [99.10, 97.02, 62.99], Stanza: [99.08, 96.92, 57.35]}
nds_lsdc: {UDPipe 2: [99.25, 90.23, 65.21]}
nl_alpino: {UDPipe 2: [99.75, 89.10, 91.46], Stanza: [99.87, 90.08, 88.67]}
nl_lassysmall: {UDPipe 2: [99.86, 84.61, 90.85], Stanza: [99.87, 78.61, 85.32]}
no_bokmaal: {UDPipe 2: [99.82, 97.27, 92.78], Stanza: [99.88, 97.70, 91.85]}
no_nynorsk: {UDPipe 2: [99.93, 94.54, 92.47], Stanza: [99.97, 95.48, 89.94]}
orv_birchbark: {UDPipe 2: [99.99, 16.66, 58.34], Stanza: [99.93, 26.85, 50.82]}
orv_rnc: {UDPipe 2: [99.77, 94.56, 73.22], Stanza: [99.14, 89.29, 60.81]}
orv_ruthenian: {UDPipe 2: [99.87, 99.61, 74.30]}
orv_torot: {UDPipe 2: [100.00, 34.53, 72.42], Stanza: [100.00, 40.67, 74.06]}
ota_boun: {UDPipe 2: [99.41, 87.96, 51.26]}
pcm_nsc: {UDPipe 2: [99.97, 100.00, 90.55], Stanza: [99.99, 100.00, 89.56]}
pl_lfg: {UDPipe 2: [99.85, 99.65, 95.62], Stanza: [99.92, 99.91, 95.24]}
pl_pdb: {UDPipe 2: [99.86, 97.00, 92.57], Stanza: [99.83, 98.19, 91.73]}
pt_bosque: {UDPipe 2: [99.68, 89.73, 89.98], Stanza: [99.76, 93.10, 87.75]}
pt_cintil: {UDPipe 2: [99.41, 78.66, 82.28], Stanza: [99.93, 85.34, 80.09]}
pt_dantestocks: {UDPipe 2: [96.47, 38.27, 83.08]}
pt_gsd: {UDPipe 2: [99.29, 86.25, 90.80]}
pt_petrogold: {UDPipe 2: [99.59, 93.11, 93.53], Stanza: [99.66, 95.83, 93.28]}
pt_porttinari: {UDPipe 2: [94.68, 28.05, 84.31]}
qaf_arabizi: {UDPipe 2: [91.65, 7.00, 49.98], Stanza: [93.77, 8.44, 47.88]}
qpm_philotis: {UDPipe 2: [99.79, 89.42, 81.80], Stanza: [100.00, 95.05, 82.87]}
qtd_sagt: {UDPipe 2: [98.91, 99.44, 60.68], Stanza: [98.99, 99.44, 52.74]}
ro_nonstandard: {UDPipe 2: [98.83, 96.77, 84.99], Stanza: [98.96, 97.53, 84.88]}
ro_rrt: {UDPipe 2: [99.70, 95.50, 88.44], Stanza: [99.73, 95.72, 86.86]}
ro_simonero: {UDPipe 2: [99.84, 100.00, 92.09], Stanza: [99.77, 100.00, 91.44]}
ru_gsd: {UDPipe 2: [99.50, 96.49, 88.62], Stanza: [99.58, 97.33, 85.89]}
ru_poetry: {UDPipe 2: [99.59, 95.96, 86.14]}
ru_syntagrus: {UDPipe 2: [99.67, 98.31, 91.67], Stanza: [99.74, 98.43, 90.90]}
ru_taiga: {UDPipe 2: [98.07, 86.01, 79.86], Stanza: [99.21, 89.67, 78.53]}
sa_vedic: {UDPipe 2: [100.00, 29.21, 56.83], Stanza: [100.00, 32.93, 50.64]}
sk_snk: {UDPipe 2: [100.00, 81.69, 89.94], Stanza: [99.96, 84.31, 86.58]}
sl_ssj: {UDPipe 2: [99.94, 98.95, 92.78], Stanza: [99.93, 99.26, 90.80]}
sl_sst: {UDPipe 2: [99.87, 95.47, 82.12], Stanza: [99.97, 26.62, 54.75]}
sme_giella: {UDPipe 2: [99.87, 98.79, 70.92], Stanza: [99.71, 99.65, 66.63]}
sq_staf: {UDPipe 2: [98.39, 92.68, 66.40]}
sr_set: {UDPipe 2: [99.99, 93.00, 91.18], Stanza: [99.99, 98.46, 88.36]}
sv_lines: {UDPipe 2: [99.96, 88.50, 87.97], Stanza: [99.94, 87.91, 85.25]}
sv_talbanken: {UDPipe 2: [99.84, 96.53, 90.34], Stanza: [99.97, 97.49, 87.85]}
ta_ttb: {UDPipe 2: [94.26, 97.52, 62.23], Stanza: [89.61, 98.74, 50.97]}
te_mtg: {UDPipe 2: [99.58, 96.62, 83.24], Stanza: [99.79, 98.62, 81.64]}
tr_atis: {UDPipe 2: [99.90, 79.28, 87.56], Stanza: [100.00, 86.93, 86.91]}
tr_boun: {UDPipe 2: [96.57, 86.25, 66.98], Stanza: [96.32, 90.08, 65.17]}
tr_framenet: {UDPipe 2: [99.90, 99.27, 84.36], Stanza: [100.00, 100.00, 83.78]}
tr_imst: {UDPipe 2: [97.31, 97.38, 69.29], Stanza: [97.75, 98.16, 64.07]}
tr_kenet: {UDPipe 2: [100.00, 98.12, 71.53], Stanza: [99.99, 98.45, 70.55]}
tr_penn: {UDPipe 2: [99.27, 82.89, 72.21], Stanza: [100.00, 94.52, 71.95]}
tr_tourism: {UDPipe 2: [99.99, 100.00, 91.49], Stanza: [100.00, 100.00, 91.31]}
ug_udt: {UDPipe 2: [99.54, 81.87, 64.70], Stanza: [99.42, 84.69, 63.42]}
uk_iu: {UDPipe 2: [99.81, 96.23, 88.37], Stanza: [99.76, 97.21, 85.87]}
uk_parlamint: {UDPipe 2: [99.88, 99.62, 90.71]}
ur_udtb: {UDPipe 2: [100.00, 98.31, 82.88], Stanza: [100.00, 98.88, 82.76]}
vi_vtb: {UDPipe 2: [86.06, 93.73, 49.62], Stanza: [88.02, 99.25, 51.49]}
wo_wtb: {UDPipe 2: [99.23, 91.95, 78.76], Stanza: [99.35, 94.33, 77.32]}
xcl_caval: {UDPipe 2: [98.80, 60.28, 79.50]}
zh_gsd: {UDPipe 2: [90.27, 99.10, 69.81], Stanza: [92.79, 99.10, 69.98]}
zh_gsdsimp: {UDPipe 2: [90.29, 99.10, 70.08], Stanza: [92.14, 99.10, 70.65]}
