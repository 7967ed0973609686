description: Built by firedamp for C2H4 at 1000 to 2000 K, 1 to 50 bar and phi 0.5 to 2. The time limit of 1 h ended the build after 1 round, before the ignition delays had converged to 5%.
generator: YamlWriter
cantera-version: 3.2.0
git-commit: 4a8358e
date: Sat Jan  9 06:26:37 2027
units: {length: cm, quantity: mol, activation-energy: cal/mol}
phases:
  - name: gas
    thermo: ideal-gas
    elements: [C, H, O, N, Ar]
    species: [C2H4, O2, O, H, OH, HO2, H2, H2O, CO, CO2, CH3CHO, CH3, HCO, HCOO, CH3CO,
    C2H6, CH2O, CH3O, C2H3, CH2CHO, CH2, CH2CO, CH2OH, OCCHO, HCCO, C2H2,
    CH4, C2H5, CH, HOCO, HCOOH, H2O2, C, C2O, CH3OOH, HCCOH, CH3OH, H2CC,
    CH2CH2OH, C2H3OH, C2O2, CH3OO, CH2CHOO, OCH2CHO, OCHCHO, CHCHOOH, C2H,
    HOCH2CHO, C2H5OO, CH2CH2OOH, CH2CHOOH, N2, Ar]
    kinetics: bulk
    transport: mixture-averaged
    state:
      T: 1000.0
      density: 3.463701513439e-07
      Y: {C2H4: 0.06375243747289, N2: 0.7181021471577, O2: 0.2181454153694}
species:
  - name: C2H4
    composition: {C: 2.0, H: 4.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1392.0, 5000.0]
      data:
        - [0.481118223, 0.018377806, -9.99633565e-06, 2.73211039e-09,
        -3.01837289e-13, 5443.86648, 18.5867157]
        - [5.07061289, 9.11140768e-03, -3.10506692e-06, 4.80733851e-10,
        -2.78321396e-14, 3663.91217, -6.64501414]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.971
      well-depth: 280.8
      rotational-relaxation: 1.5
    smiles: C=C
  - name: O2
    composition: {O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.78498258, -3.02002233e-03, 9.92029171e-06, -9.77840434e-09,
        3.28877702e-12, -1064.13589, 3.64780709]
        - [3.65980488, 6.59877372e-04, -1.44158172e-07, 2.14656037e-11,
        -1.36503784e-15, -1216.03048, 3.42074148]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.458
      well-depth: 107.4
      polarizability: 1.6
      rotational-relaxation: 3.8
    smiles: O=O
  - name: O
    composition: {O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.15906526, -3.21509999e-03, 6.49255543e-06, -5.98755115e-09,
        2.06876117e-12, 2.91298453e+04, 2.09078344]
        - [2.55160087, -3.83085457e-05, 8.43197478e-10, 4.01267136e-12,
        -4.17476574e-16, 2.92287628e+04, 4.87617014]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: atom
      diameter: 2.75
      well-depth: 80.0
    smiles: "[O]"
  - name: H
    composition: {H: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.49975925, 6.73824499e-07, 1.11807261e-09, -3.70192126e-12,
        2.14233822e-15, 2.54737665e+04, -0.445574009]
        - [2.49985211, 2.34582548e-07, -1.16171641e-10, 2.25708298e-14,
        -1.52992005e-18, 2.54738024e+04, -0.445864645]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: atom
      diameter: 2.05
      well-depth: 145.0
    smiles: "[H]"
  - name: OH
    composition: {H: 1.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.97585165, -2.28555291e-03, 4.33442882e-06, -3.5992664e-09,
        1.2670693e-12, 3393.41137, -0.0355397262]
        - [2.84581721, 1.09723818e-03, -2.89121101e-07, 4.0909991e-11,
        -2.31382258e-15, 3717.0661, 5.80339915]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 2.75
      well-depth: 80.0
    smiles: "[OH]"
  - name: HO2
    composition: {H: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.2625125, -4.45642032e-03, 2.05164934e-05, -2.35794011e-08,
        9.05614257e-12, 262.442356, 3.88223684]
        - [4.1056401, 2.04046836e-03, -3.65877562e-07, 1.85973044e-11,
        4.98818315e-16, 43.2898769, 3.30808126]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.458
      well-depth: 107.4
      rotational-relaxation: 1.0
    smiles: O[O]
  - name: H2
    composition: {H: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.37694204, 7.73916922e-03, -1.88735073e-05, 1.95517114e-08,
        -7.17095663e-12, -921.173081, 0.547184736]
        - [2.90207649, 8.68992581e-04, -1.6586443e-07, 1.90851899e-11,
        -9.31121789e-16, -797.948726, -0.84559132]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 2.92
      well-depth: 38.0
      polarizability: 0.79
      rotational-relaxation: 280.0
    smiles: "[H][H]"
  - name: H2O
    composition: {H: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.20147551, -2.05583546e-03, 6.56547207e-06, -5.5290696e-09,
        1.78282605e-12, -3.02950066e+04, -0.860610906]
        - [2.73117512, 2.95136995e-03, -8.35359785e-07, 1.26088593e-10,
        -8.40531676e-15, -2.99169082e+04, 6.55183]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 2.605
      well-depth: 572.4
      dipole: 1.844
      rotational-relaxation: 4.0
    smiles: O
  - name: CO
    composition: {C: 1.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.59508377, -7.21196937e-04, 1.28238234e-06, 6.52429293e-10,
        -8.21714806e-13, -1.43448968e+04, 3.44355598]
        - [3.03397274, 1.37328118e-03, -4.96445087e-07, 8.10281447e-11,
        -4.85331749e-15, -1.42586044e+04, 6.10076092]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.65
      well-depth: 98.1
      polarizability: 1.95
      rotational-relaxation: 1.8
    smiles: "[C-]#[O+]"
  - name: CO2
    composition: {C: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.20664321, 0.0100970086, -9.96338809e-06, 5.47155623e-09,
        -1.27733965e-12, -4.83529864e+04, 10.5261943]
        - [4.6353747, 2.74559459e-03, -9.98282389e-07, 1.61013606e-10,
        -9.22018642e-15, -4.90203677e+04, -1.9288763]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.763
      well-depth: 244.0
      polarizability: 2.65
      rotational-relaxation: 2.1
    smiles: O=C=O
  - name: CH3CHO
    composition: {C: 2.0, H: 4.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.7294595, -3.1932858e-03, 4.7534921e-05, -5.7458611e-08, 2.1931112e-11,
        -2.1572878e+04, 4.1030159]
        - [5.4041108, 0.011723059, -4.2263137e-06, 6.8372451e-10, -4.0984863e-14,
        -2.2593122e+04, -3.4807917]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.97
      well-depth: 436.0
      rotational-relaxation: 2.0
    smiles: CC=O
  - name: CH3
    composition: {C: 1.0, H: 3.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.6571797, 2.1265979e-03, 5.4583883e-06, -6.6181003e-09, 2.4657074e-12,
        1.6422716e+04, 1.6735354]
        - [2.9781206, 5.797852e-03, -1.97558e-06, 3.072979e-10, -1.7917416e-14,
        1.6509513e+04, 4.7224799]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.8
      well-depth: 144.0
    smiles: "[CH3]"
  - name: HCO
    composition: {C: 1.0, H: 1.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.97074749, -1.49121608e-03, 9.54041776e-06, -8.82720349e-09,
        2.67645129e-12, 3842.03291, 4.44660361]
        - [3.85781113, 2.6411395e-03, -7.44177294e-07, 1.2331323e-10,
        -8.88958718e-15, 3616.42883, 3.92451197]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.59
      well-depth: 498.0
    smiles: "[CH]=O"
  - name: HCOO
    composition: {C: 1.0, H: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.68825921, -4.14871834e-03, 2.5506601e-05, -2.844739e-08,
        1.04422559e-11, -1.69867041e+04, 4.2842648]
        - [4.14394211, 5.59738818e-03, -1.99794019e-06, 3.16179193e-10,
        -1.85614483e-14, -1.72459887e+04, 5.07778617]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.904
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: "[O]C=O"
  - name: CH3CO
    composition: {C: 2.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.0358705, 8.7729487e-04, 3.071001e-05, -3.9247565e-08, 1.5296869e-11,
        -2682.0738, 7.8617682]
        - [5.3137165, 9.1737793e-03, -3.3220386e-06, 5.3947456e-10, -3.2452368e-14,
        -3645.0414, -1.6757558]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.264
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: C[C]=O
  - name: C2H6
    composition: {C: 2.0, H: 6.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.29142572, -5.50154901e-03, 5.99438458e-05, -7.08466469e-08,
        2.68685836e-11, -1.15222056e+04, 2.66678994]
        - [4.04666411, 0.0153538802, -5.47039485e-06, 8.77826544e-10,
        -5.23167531e-14, -1.24473499e+04, -0.968698313]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.302
      well-depth: 252.3
      rotational-relaxation: 1.5
    smiles: CC
  - name: CH2O
    composition: {C: 1.0, H: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.77187231, -9.76266155e-03, 3.70121918e-05, -3.76921617e-08,
        1.31326646e-11, -1.43798106e+04, 0.696585679]
        - [2.91332516, 6.70039926e-03, -2.55520684e-06, 4.27795142e-10,
        -2.44072521e-14, -1.44622358e+04, 7.43822875]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.59
      well-depth: 498.0
      rotational-relaxation: 2.0
    smiles: C=O
  - name: CH3O
    composition: {C: 1.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.71180502, -2.80463306e-03, 3.76550971e-05, -4.73072089e-08,
        1.8658842e-11, 1295.6976, 6.57240864]
        - [4.75779238, 7.44142474e-03, -2.69705176e-06, 4.38090504e-10,
        -2.63537098e-14, 378.11194, -1.96680028]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.69
      well-depth: 417.0
      dipole: 1.7
      rotational-relaxation: 2.0
    smiles: C[O]
  - name: C2H3
    composition: {C: 2.0, H: 3.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1400.0, 5000.0]
      data:
        - [1.25545094, 0.0157481597, -1.12218328e-05, 4.50915682e-09,
        -7.74861577e-13, 3.47435574e+04, 16.9664043]
        - [4.99675415, 6.55838271e-03, -2.20921909e-06, 3.39300272e-10,
        -1.95316926e-14, 3.34604382e+04, -3.01451097]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.1
      well-depth: 209.0
      rotational-relaxation: 1.0
    smiles: "[CH]=C"
  - name: CH2CHO
    composition: {C: 2.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.795026, 0.0101099472, 1.61750645e-05, -3.10303145e-08, 1.39436139e-11,
        162.944975, 12.3646657]
        - [6.53928338, 7.80238629e-03, -2.76413612e-06, 4.42098906e-10,
        -2.6295429e-14, -1188.58659, -8.72091393]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.97
      well-depth: 436.0
      rotational-relaxation: 2.0
    smiles: "[CH2]C=O"
  - name: CH2
    composition: {C: 1.0, H: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.71757846, 1.2739126e-03, 2.17347251e-06, -3.488585e-09, 1.65208866e-12,
        4.58723866e+04, 1.75297945]
        - [3.14631886, 3.03671259e-03, -9.96474439e-07, 1.5048358e-10,
        -8.57335515e-15, 4.60412605e+04, 4.72341711]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.8
      well-depth: 144.0
    smiles: "[CH2]"
  - name: CH2CO
    composition: {C: 2.0, H: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1000.0, 5000.0]
      data:
        - [1.81422511, 0.019900859, -2.21416008e-05, 1.45028521e-08,
        -3.98877068e-12, -7053.94926, 13.6079359]
        - [5.35869367, 6.95641586e-03, -2.64802637e-06, 4.65067592e-10,
        -3.0864182e-14, -7902.94013, -3.98525731]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.97
      well-depth: 436.0
      rotational-relaxation: 2.0
    smiles: C=C=O
  - name: CH2OH
    composition: {C: 1.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.47834367, -1.3507031e-03, 2.7848498e-05, -3.6486906e-08, 1.4790745e-11,
        -3500.7289, 3.309135]
        - [5.0931437, 5.9476126e-03, -2.0649746e-06, 3.23008173e-10,
        -1.88125902e-14, -4034.0964, -1.84691493]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.69
      well-depth: 417.0
      dipole: 1.7
      rotational-relaxation: 2.0
    smiles: "[CH2]O"
  - name: OCCHO
    composition: {C: 2.0, H: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.409921877422, 0.01463094781710, -9.928011713431e-06,
        2.580017270386e-09, 9.359882363161e-14, -1.120636618259e+04,
        10.30513977194]
        - [7.089480804232, 5.331092438908e-03, -1.927486773607e-06,
        3.120961590867e-10, -1.870855349228e-14, -1.231339731366e+04,
        -9.028709372737]
      note: computed at level model, with an error of about 11 kJ/mol
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.245
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: "[O]C=C=O"
  - name: HCCO
    composition: {C: 2.0, H: 1.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [1.87607969, 0.0221205418, -3.58869325e-05, 3.05402541e-08,
        -1.01281069e-11, 2.0163384e+04, 13.696829]
        - [5.91479333, 3.7140873e-03, -1.3013701e-06, 2.06473345e-10,
        -1.21476759e-14, 1.93596301e+04, -5.50567269]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 2.5
      well-depth: 150.0
      rotational-relaxation: 1.0
    smiles: "[CH]=C=O"
  - name: C2H2
    composition: {C: 2.0, H: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [0.808679682, 0.0233615762, -3.55172234e-05, 2.80152958e-08,
        -8.50075165e-12, 2.64289808e+04, 13.9396761]
        - [4.65878489, 4.88396667e-03, -1.60828888e-06, 2.46974544e-10,
        -1.38605959e-14, 2.57594042e+04, -3.99838194]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 4.1
      well-depth: 209.0
      rotational-relaxation: 2.5
    smiles: C#C
  - name: CH4
    composition: {C: 1.0, H: 4.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [5.14911468, -0.0136622009, 4.91453921e-05, -4.84246767e-08,
        1.66603441e-11, -1.02465983e+04, -4.63848842]
        - [1.65326226, 0.0100263099, -3.31661238e-06, 5.36483138e-10,
        -3.14696758e-14, -1.00095936e+04, 9.90506283]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.746
      well-depth: 141.4
      polarizability: 2.6
      rotational-relaxation: 13.0
    smiles: C
  - name: C2H5
    composition: {C: 2.0, H: 5.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1387.0, 5000.0]
      data:
        - [1.32730217, 0.0176656753, -6.14926558e-06, -3.01143466e-10,
        4.38617775e-13, 1.34284028e+04, 17.1789216]
        - [5.8878439, 0.0103076793, -3.46844396e-06, 5.32499257e-10,
        -3.06512651e-14, 1.15065499e+04, -8.49651771]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.302
      well-depth: 252.3
      rotational-relaxation: 1.5
    smiles: C[CH2]
  - name: CH
    composition: {C: 1.0, H: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.4897583, 3.243216e-04, -1.6899751e-06, 3.162842e-09, -1.4061803e-12,
        7.0612646e+04, 2.0842841]
        - [2.5209369, 1.7653639e-03, -4.614766e-07, 5.9289675e-11, -3.3474501e-15,
        7.0946769e+04, 7.4051829]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 2.75
      well-depth: 80.0
    smiles: "[CH]"
  - name: HOCO
    composition: {C: 1.0, H: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 998.402, 3000.0]
      data:
        - [2.82191157, 9.66218175e-03, -2.78560177e-06, -4.12692493e-09,
        2.61472072e-12, -2.35465218e+04, 11.4284719]
        - [4.63988707, 5.66362726e-03, -2.67855311e-06, 6.17048884e-10,
        -5.60953531e-14, -2.40527335e+04, 1.90175132]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.59
      well-depth: 498.0
      rotational-relaxation: 2.0
    smiles: O[C]=O
  - name: HCOOH
    composition: {C: 1.0, H: 2.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.8983616, -3.5587795e-03, 3.5520538e-05, -4.3849959e-08, 1.7107769e-11,
        -4.6770609e+04, 7.3495397]
        - [4.6138316, 6.4496364e-03, -2.2908251e-06, 3.6716047e-10, -2.1873675e-14,
        -4.751485e+04, 0.84788383]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.041
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: OC=O
  - name: H2O2
    composition: {H: 2.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.2385416, -2.49610911e-04, 1.59857901e-05, -2.06919945e-08,
        8.2976632e-12, -1.76486003e+04, 3.58850097]
        - [4.5401748, 4.15970971e-03, -1.30876777e-06, 2.00823615e-10,
        -1.15509243e-14, -1.79514029e+04, 0.855881745]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.458
      well-depth: 107.4
      rotational-relaxation: 3.8
    smiles: OO
  - name: C
    composition: {C: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.5542395, -3.2153772e-04, 7.3379223e-07, -7.3223487e-10, 2.6652144e-13,
        8.5442681e+04, 4.5313085]
        - [2.605583, -1.9593434e-04, 1.0673722e-07, -1.642394e-11, 8.187058e-16,
        8.5411742e+04, 4.1923868]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: atom
      diameter: 3.298
      well-depth: 71.4
    smiles: "[C]"
  - name: C2O
    composition: {C: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.041451892674, 0.01037720521761, -1.412672579446e-05,
        1.103868413255e-08, -3.551417494479e-12, 4.277573405833e+04,
        8.179615520361]
        - [5.183312611824, 2.218540661165e-03, -7.211172738256e-07,
        1.041324977875e-10, -5.670543054068e-15, 4.226915796226e+04,
        -2.401560066]
      note: computed at level model, with an error of about 11 kJ/mol
    transport:
      model: gas
      geometry: linear
      diameter: 3.871
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: "[C]=C=O"
  - name: CH3OOH
    composition: {C: 1.0, H: 4.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.90540897, 0.0174994735, 5.2824363e-06, -2.52827275e-08, 1.34368212e-11,
        -1.68894632e+04, 11.3741987]
        - [7.76538058, 8.61499712e-03, -2.98006935e-06, 4.68638071e-10,
        -2.75339255e-14, -1.82979984e+04, -14.3992663]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.291
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: COO
  - name: HCCOH
    composition: {C: 2.0, H: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.05541154, 0.0252003372, -3.80821654e-05, 3.09890632e-08,
        -9.89799902e-12, 9768.72113, 12.2271534]
        - [6.37509678, 5.49429011e-03, -1.88136576e-06, 2.93803536e-10,
        -1.71771901e-14, 8932.77676, -8.24498007]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.97
      well-depth: 436.0
      rotational-relaxation: 2.0
    smiles: C#CO
  - name: CH3OH
    composition: {C: 1.0, H: 4.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [5.65851051, -0.0162983419, 6.91938156e-05, -7.58372926e-08,
        2.8042755e-11, -2.56119736e+04, -0.897330508]
        - [3.52726795, 0.0103178783, -3.62892944e-06, 5.77448016e-10,
        -3.42182632e-14, -2.60028834e+04, 5.16758693]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.626
      well-depth: 481.8
      rotational-relaxation: 1.0
    smiles: CO
  - name: H2CC
    composition: {C: 2.0, H: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.2815483, 6.9764791e-03, -2.3855244e-06, -1.2104432e-09, 9.8189545e-13,
        4.8621794e+04, 5.920391]
        - [4.278034, 4.7562804e-03, -1.6301009e-06, 2.5462806e-10, -1.4886379e-14,
        4.8316688e+04, 0.64023701]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.893
      well-depth: 205.7
      rotational-relaxation: 1.0
    smiles: "[C]=C"
  - name: CH2CH2OH
    composition: {C: 2.0, H: 5.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1395.0, 5000.0]
      data:
        - [2.59479867, 0.0227100669, -1.39473846e-05, 4.70095591e-09,
        -6.90044236e-13, -4914.86975, 14.3240718]
        - [8.0675015, 0.0106143554, -3.5799936e-06, 5.5036376e-10, -3.17051769e-14,
        -6927.47939, -15.3833428]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.49
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: "[CH2]CO"
  - name: C2H3OH
    composition: {C: 2.0, H: 4.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1410.0, 5000.0]
      data:
        - [-0.12797226, 0.0338506073, -3.30644935e-05, 1.64858739e-08,
        -3.19935455e-12, -1.59914544e+04, 23.0438601]
        - [8.32598158, 8.03387281e-03, -2.63928405e-06, 3.98410726e-10,
        -2.26551155e-14, -1.83221436e+04, -20.2080305]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.38
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: C=CO
  - name: C2O2
    composition: {C: 2.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.683102741612, 0.01828934785182, -3.075620185521e-05,
        2.766002267388e-08, -9.627821043669e-12, -3788.980480102, 4.273222481919]
        - [7.055022985052, 3.180340758567e-03, -1.165854428039e-06,
        1.904221657762e-10, -1.148111290339e-14, -4525.714178433,
        -11.95289548033]
      note: computed at level model, with an error of about 11 kJ/mol
    transport:
      model: gas
      geometry: linear
      diameter: 4.121
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: O=C=C=O
  - name: CH3OO
    composition: {C: 1.0, H: 3.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1374.0, 5000.0]
      data:
        - [1.97339205, 0.015354234, -6.37314891e-06, 3.19930565e-10, 2.82193915e-13,
        254.278835, 16.9194215]
        - [6.47970487, 7.4440108e-03, -2.52348555e-06, 3.89577296e-10,
        -2.25182399e-14, -1562.85441, -8.19477074]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.17
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: CO[O]
  - name: CH2CHOO
    composition: {C: 2.0, H: 3.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [298.15, 1000.0, 2000.0]
      data:
        - [1.09784776, 0.0295333237, -2.2774436e-05, 7.20559155e-09,
        -3.07929092e-13, 1.13996101e+04, 21.3563583]
        - [6.04483828, 0.0145511127, -7.50974622e-06, 1.8348828e-09,
        -1.66689681e-13, 1.01699244e+04, -3.71144913]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.473
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: C=CO[O]
  - name: OCH2CHO
    composition: {C: 2.0, H: 3.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1468.0, 5000.0]
      data:
        - [6.12784775, 6.67998271e-03, 1.00125301e-05, -1.06887671e-08,
        2.76652784e-12, -1.28216539e+04, -0.809763223]
        - [9.83472746, 7.77895515e-03, -2.78174926e-06, 4.44911597e-10,
        -2.6353028e-14, -1.50740413e+04, -24.1644767]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.473
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: "[O]CC=O"
  - name: OCHCHO
    composition: {C: 2.0, H: 2.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1386.0, 5000.0]
      data:
        - [1.8810512, 0.0236386368, -1.83443295e-05, 6.84842963e-09,
        -9.92733674e-13, -2.6928019e+04, 15.9154793]
        - [9.75438561, 4.97645947e-03, -1.74410483e-06, 2.75586994e-10,
        -1.61969892e-14, -2.95832896e+04, -26.1878329]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.362
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: O=CC=O
  - name: CHCHOOH
    composition: {C: 2.0, H: 3.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.753601960262, 0.02175372452220, 2.322231361255e-06,
        -2.531626136071e-08, 1.345570390824e-11, 2.198205505583e+04,
        14.24642417154]
        - [10.70110610432, 6.023174871333e-03, -2.057479405728e-06,
        3.209552853388e-10, -1.875646400638e-14, 1.964531723914e+04,
        -27.90970828888]
      note: computed at level model, with an error of about 16 kJ/mol
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.473
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: "[CH]=COO"
  - name: C2H
    composition: {C: 2.0, H: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.89867676, 0.0132988489, -2.80733327e-05, 2.89484755e-08,
        -1.07502351e-11, 6.7061605e+04, 6.18547632]
        - [3.66270248, 3.82492252e-03, -1.366325e-06, 2.1345504e-10,
        -1.23216848e-14, 6.7168379e+04, 3.92205792]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 4.1
      well-depth: 209.0
      rotational-relaxation: 2.5
    smiles: "[C]#C"
  - name: HOCH2CHO
    composition: {C: 2.0, H: 4.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1680.0, 5000.0]
      data:
        - [4.35084369, 0.0150412895, -5.9508303e-07, -3.75736217e-09,
        1.09353598e-12, -3.91654526e+04, 8.09610238]
        - [7.99598542, 0.0120664034, -4.43693399e-06, 7.25167046e-10,
        -4.3653546e-14, -4.09020567e+04, -13.3754312]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.579
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: O=CCO
  - name: C2H5OO
    composition: {C: 2.0, H: 5.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1389.0, 5000.0]
      data:
        - [3.90351912, 0.0222599212, -1.01610079e-05, 1.71709751e-09,
        1.88166738e-14, -5096.54081, 8.9872275]
        - [9.5028257, 0.0120429839, -4.09491581e-06, 6.33049241e-10,
        -3.66133788e-14, -7370.69391, -22.171713]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.68
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: CCO[O]
  - name: CH2CH2OOH
    composition: {C: 2.0, H: 5.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1389.0, 5000.0]
      data:
        - [2.75788364, 0.0288271987, -2.08302264e-05, 8.47401397e-09,
        -1.4861761e-12, 3001.53893, 15.9921711]
        - [10.0590614, 0.0113378955, -3.89403387e-06, 6.06090687e-10,
        -3.52212353e-14, 424.048653, -23.2086536]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.68
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: "[CH2]COO"
  - name: CH2CHOOH
    composition: {C: 2.0, H: 4.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1397.0, 5000.0]
      data:
        - [1.35644398, 0.0337002447, -2.759885e-05, 1.14222854e-08, -1.89488886e-12,
        -5499.96692, 19.8354466]
        - [11.5749951, 8.09909174e-03, -2.81808668e-06, 4.42697954e-10,
        -2.58998042e-14, -8848.52664, -34.3859117]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.579
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: C=COO
  - name: N2
    composition: {N: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.53603521, -1.58270944e-04, -4.26984251e-07, 2.3754259e-09,
        -1.39708206e-12, -1047.49645, 2.94603724]
        - [2.9380297, 1.4183803e-03, -5.03281045e-07, 8.07555464e-11,
        -4.76064275e-15, -917.18099, 5.95521985]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.621
      well-depth: 97.53
      polarizability: 1.76
      rotational-relaxation: 4.0
    smiles: N#N
  - name: Ar
    composition: {Ar: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.49988611, 2.1303796e-07, 8.97320772e-10, -2.31395752e-12,
        1.30201393e-15, -745.354481, 4.38024367]
        - [2.49989176, 1.56134837e-07, -7.76108557e-11, 1.52928085e-14,
        -1.05304493e-18, -745.328403, 4.38029835]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: atom
      diameter: 3.33
      well-depth: 136.5
    smiles: "[Ar]"
reactions:
  - equation: CO + O (+M) <=> CO2 (+M)
    type: falloff
    low-P-rate-constant: {A: 6.02e+14, b: 0.0, Ea: 3000.0}
    high-P-rate-constant: {A: 1.8e+10, b: 0.0, Ea: 2385.0}
    efficiencies: {Ar: 0.5, C2H6: 3.0, CH4: 2.0, CO: 1.5, CO2: 3.5, H2: 2.0, H2O: 6.0,
    O2: 6.0}
    note: From gri30.yaml, since it is spin-forbidden.
  - equation: CH2 + CO (+M) <=> CH2CO (+M)
    type: falloff
    low-P-rate-constant: {A: 2.69e+33, b: -5.11, Ea: 7095.0}
    high-P-rate-constant: {A: 8.1e+11, b: 0.5, Ea: 4510.0}
    Troe: {A: 0.5907, T3: 275.0, T1: 1226.0, T2: 5185.0}
    efficiencies: {Ar: 0.7, C2H6: 3.0, CH4: 2.0, CO: 1.5, CO2: 2.0, H2: 2.0, H2O: 6.0}
    note: From gri30.yaml, since it is spin-forbidden.
  - equation: CO + H (+M) <=> HCO (+M)
    type: falloff
    low-P-rate-constant: {A: 6.774013508811e+10, b: 1.077282091618, Ea: -2917.200762347}
    high-P-rate-constant: {A: 2.385830287178e+24, b: -2.708266976583, Ea: 1.208349864709e+04}
    Troe: {A: 0.1769407434968, T3: 25.87101926132, T1: 4.397621258348e+05,
    T2: 7683.061162948}
    efficiencies: {Ar: 0.678, C2H6: 1.68, CH4: 1.64, CO: 1.01, CO2: 1.34, H2: 2.08,
    H2O: 4.04, N2: 1.0, O2: 0.932}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.3.
  - equation: HCO + O2 <=> CO + HO2
    rate-constant: {A: 6.483588832606e+04, b: 2.536330783495, Ea: 203.6391513423}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 3.3.
  - equation: O + OH <=> H + O2
    rate-constant: {A: 2.747753788327e+14, b: -0.4778577169454, Ea: -91.71270228138}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: HCO + O2 <=> CO2 + OH
    rate-constant: {A: 1.614337497317e+08, b: 1.050506827225, Ea: 5427.611870244}
    note: Computed by trajectories + master equation at level model, within a factor of 3.4.
  - equation: H + O2 (+M) <=> HO2 (+M)
    type: falloff
    low-P-rate-constant: {A: 3.682181387545e+20, b: -1.601670962904, Ea: 1721.248152163}
    high-P-rate-constant: {A: 1.878779704639e+08, b: 1.566238945053, Ea: -2205.868327768}
    Troe: {A: 0.4091209660410, T3: 156.1928167727, T1: 6.586961954569e+05,
    T2: 1.047076292840e+04}
    efficiencies: {Ar: 0.664, C2H6: 1.69, CH4: 1.68, CO: 1.01, CO2: 1.33, H2: 2.14,
    H2O: 16.5, N2: 1.0, O2: 0.928}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7.
  - equation: H + HO2 <=> 2 OH
    rate-constant: {A: 1.186582024331e+14, b: -0.2, Ea: 1.172340738859e-10}
    note: Computed by trajectories at level model, within a factor of 2.1.
  - equation: CO + O2 <=> CO2 + O
    rate-constant: {A: 1.059708182165e+08, b: 1.359877258629, Ea: 4.969971205574e+04}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 5.2. The model's committee disagrees at a stationary point, by 0.18 eV/Å in the forces and 1 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CO + OH <=> CO2 + H
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.101196908982e+04, b: 2.284863114723,
      Ea: -3245.338301756}
      - {P: 3.0e+04, A: 9540.891807334, b: 2.301383568735, Ea: -3314.694575189}
      - {P: 1.0e+05, A: 7763.440884976, b: 2.325151568789, Ea: -3413.720259747}
      - {P: 3.0e+05, A: 6974.119129990, b: 2.337494301881, Ea: -3465.973642276}
      - {P: 1.0e+06, A: 7463.679013711, b: 2.329592456354, Ea: -3436.665553822}
      - {P: 3.0e+06, A: 9976.672767525, b: 2.296009348775, Ea: -3302.439126671}
      - {P: 1.0e+07, A: 1.998564913407e+04, b: 2.215863900721,
      Ea: -2970.575631094}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.2. The model's committee disagrees at a stationary point, by 0.29 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: H2 + OH <=> H + H2O
    rate-constant: {A: 4.745680332876e+05, b: 2.302303984470, Ea: 2259.1176744}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: CO + HO2 <=> CO2 + OH
    rate-constant: {A: 2.297565358525e+07, b: 1.656444802757, Ea: 1.617024568626e+04}
    note: Computed by variational TST at level model, within a factor of 2.6. The model's committee disagrees at a stationary point, by 0.33 eV/Å in the forces and 1 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: H + HO2 <=> H2 + O2
    rate-constant: {A: 1.795860944241e+08, b: 1.628178980835, Ea: -795.7115512368}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: CH3 + O2 <=> CH2O + OH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.039330576248e+04, b: 2.095791402074,
      Ea: 6097.372955780}
      - {P: 3.0e+04, A: 1.040176186928e+04, b: 2.095696418891,
      Ea: 6097.708551087}
      - {P: 1.0e+05, A: 1.044216056211e+04, b: 2.095243741745,
      Ea: 6099.318424339}
      - {P: 3.0e+05, A: 1.058599643442e+04, b: 2.093646711043,
      Ea: 6105.038642024}
      - {P: 1.0e+06, A: 1.119859757078e+04, b: 2.087084682, Ea: 6128.800983769}
      - {P: 3.0e+06, A: 1.341280821234e+04, b: 2.066067644456,
      Ea: 6206.171989739}
      - {P: 1.0e+07, A: 2.576842034418e+04, b: 1.990183596960,
      Ea: 6493.111151784}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: CH2O + H <=> H2 + HCO
    rate-constant: {A: 2.480983858581e+07, b: 1.986444754795, Ea: 1914.309836252}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: CH2O + OH <=> H2O + HCO
    rate-constant: {A: 8.493047403384e+07, b: 1.632444860167, Ea: -2415.275680669}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.20 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H3 + H2 <=> C2H4 + H
    rate-constant: {A: 898.4728389247, b: 2.957718529261, Ea: 3350.657983664}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: C2H4 + O <=> CH2CHO + H
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.004173157786e+12, b: 0.4946238290970,
      Ea: 4903.535762715}
      - {P: 3.0e+04, A: 1.024360805377e+12, b: 0.4923638887232,
      Ea: 4914.456065182}
      - {P: 1.0e+05, A: 1.149265797329e+12, b: 0.4794957578397,
      Ea: 4985.326466802}
      - {P: 3.0e+05, A: 1.288057332536e+12, b: 0.4683102828110,
      Ea: 5119.080417648}
      - {P: 1.0e+06, A: 7.762985666638e+11, b: 0.5329979447598,
      Ea: 5140.285439140}
      - {P: 3.0e+06, A: 1.790186212039e+11, b: 0.7119119625406,
      Ea: 4873.661515299}
      - {P: 1.0e+07, A: 1.781470612322e+10, b: 0.9894535404931,
      Ea: 4360.247266682}
    note: Computed by trajectories + master equation at level model, within a factor of 2.3.
  - equation: C2H3 + OH <=> C2H4 + O
    rate-constant: {A: 3097.457194191, b: 2.697323231317, Ea: -834.1686936226}
    note: Computed by variational TST at level model, within a factor of 2.8.
  - equation: CH2 + O2 <=> CH2O + O
    rate-constant: {A: 2.515231613196e+18, b: -2.329059345011, Ea: 667.4907645255}
    note: Computed by trajectories + master equation at level model, within a factor of 3.9.
  - equation: CH2CHO (+M) <=> CH3CO (+M)
    type: falloff
    low-P-rate-constant: {A: 6.995916901031e+31, b: -4.849754596215, Ea: 4.622570446094e+04}
    high-P-rate-constant: {A: 3.293058681604e+09, b: 1.201473363378, Ea: 4.540022378458e+04}
    Troe: {A: 0.9392851222584, T3: 47.68476293806, T1: 1159.815524064,
    T2: 6266.009501750}
    efficiencies: {Ar: 0.66, C2H6: 1.69, CH4: 1.71, CO: 1.01, CO2: 1.33, H2: 2.28,
    H2O: 5.14, N2: 1.0, O2: 0.928}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 4.1. The model's committee disagrees at a stationary point, by 0.39 eV/Å in the forces and 7 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H3 + O2 <=> CH2CHO + O
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 8.006447795497e+06, b: 1.509379381780,
      Ea: -1901.324010189}
      - {P: 3.0e+04, A: 2.385744882398e+07, b: 1.382640254396,
      Ea: -1412.430116466}
      - {P: 1.0e+05, A: 1.869241045836e+08, b: 1.144200195716,
      Ea: -470.7961094404}
      - {P: 3.0e+05, A: 3.221905535027e+09, b: 0.8154106231204,
      Ea: 869.1944021274}
      - {P: 1.0e+06, A: 2.134870004951e+11, b: 0.3332248092238,
      Ea: 2926.648368866}
      - {P: 3.0e+06, A: 1.844380382026e+13, b: -0.1758566329664,
      Ea: 5260.044682807}
      - {P: 1.0e+07, A: 1.606671305169e+15, b: -0.6780610606075,
      Ea: 7920.643625370}
    note: Computed by trajectories + master equation at level model, within a factor of 2.2.
  - equation: C2H3 + H <=> C2H4
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 4.288103811340e+28, b: -5.544019409523,
      Ea: 1.023805937096e+04}
      - {P: 3.0e+04, A: 6.236160695629e+31, b: -6.221635791624,
      Ea: 8754.855185551}
      - {P: 1.0e+05, A: 1.089079706850e+35, b: -6.881036355804,
      Ea: 9137.973463113}
      - {P: 3.0e+05, A: 8.022604763160e+36, b: -7.186540267923,
      Ea: 1.024699104344e+04}
      - {P: 1.0e+06, A: 2.730656570989e+37, b: -7.126465068592,
      Ea: 1.135558716360e+04}
      - {P: 3.0e+06, A: 3.371180535285e+36, b: -6.713103129005,
      Ea: 1.177533901129e+04}
      - {P: 1.0e+07, A: 1.356966803740e+34, b: -5.902785722103,
      Ea: 1.131735531688e+04}
    note: Computed by trajectories + master equation at level model, within a factor of 2.5.
  - equation: C2H4 + OH <=> C2H3 + H2O
    rate-constant: {A: 1.891361134750e+05, b: 2.554169713844, Ea: 2125.069937971}
    note: Computed by variational TST at level model, within a factor of 2.7.
  - equation: CH2CHO + O2 <=> CH2CO + HO2
    rate-constant: {A: 6785.045523759, b: 2.598048598984, Ea: 2.031544621251e+04}
    note: Computed by variational TST at level model, within a factor of 3.8. The model's committee disagrees at a stationary point, by 0.58 eV/Å in the forces and 8 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH2CO + H <=> CH3 + CO
    rate-constant: {A: 8.928116712643e+10, b: 0.9118171269621, Ea: 4782.736251181}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 3.4. The model's committee disagrees at a stationary point, by 0.17 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH2CO + H (+M) <=> CH2CHO (+M)
    type: falloff
    low-P-rate-constant: {A: 5.545598182894e+27, b: -3.303573038641, Ea: 3425.771478506}
    high-P-rate-constant: {A: 82.52722957420, b: 3.615409279833, Ea: 1696.441318108}
    Troe: {A: 0.8237628576837, T3: 36.04014773412, T1: 977.8249797276,
    T2: 7920.512367468}
    efficiencies: {Ar: 0.66, C2H6: 1.69, CH4: 1.71, CO: 1.01, CO2: 1.33, H2: 2.27,
    H2O: 5.14, N2: 1.0, O2: 0.928}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.1. The model's committee disagrees at a stationary point, by 0.34 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH3CO + O2 <=> CH2CO + HO2
    rate-constant: {A: 3.963660867723e+08, b: 1.015891316816, Ea: 6580.400681252}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: H2 + HCCO <=> CH2CO + H
    rate-constant: {A: 1981.085750562, b: 2.935490946846, Ea: 6245.078764070}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.16 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H2 + H (+M) <=> C2H3 (+M)
    type: falloff
    low-P-rate-constant: {A: 3.620150043746e+26, b: -2.925129241661, Ea: 2776.055565368}
    high-P-rate-constant: {A: 9.733634398757e+11, b: 1.013733345532, Ea: 7300.123614498}
    Troe: {A: 0.3923641334075, T3: 61.408119228, T1: 1584.507996811,
    T2: 8055.953263923}
    efficiencies: {Ar: 0.677, C2H6: 1.66, CH4: 1.64, CO: 1.01, CO2: 1.33, H2: 2.09,
    H2O: 4.58, N2: 1.0, O2: 0.935}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.2.
  - equation: CH3 + H2 <=> CH4 + H
    rate-constant: {A: 1540.470417736, b: 2.818259099877, Ea: 8665.723861909}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: C2H2 + O <=> H + HCCO
    rate-constant: {A: 1.168692786926e+09, b: 1.238700724309, Ea: 1233.492686528}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 4.
  - equation: C2H3 + O2 <=> C2H2 + HO2
    rate-constant: {A: 4.062819026349e+04, b: 2.542279437341, Ea: 1.083903915282e+04}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.36 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H4 + H (+M) <=> C2H5 (+M)
    type: falloff
    low-P-rate-constant: {A: 6.675650593416e+26, b: -2.953748262929, Ea: 184.8862393873}
    high-P-rate-constant: {A: 1117.965206730, b: 3.374004639723, Ea: 115.2203633840}
    Troe: {A: 0.9210057024702, T3: 20.10759058774, T1: 938.9697462368,
    T2: 7968.678998666}
    efficiencies: {Ar: 0.665, C2H6: 1.69, CH4: 1.68, CO: 1.01, CO2: 1.36, H2: 2.13,
    H2O: 5.5, N2: 1.0, O2: 0.935}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.2.
  - equation: 2 HO2 <=> H2O2 + O2
    rate-constant: {A: 5.127983219297e+09, b: 1.0, Ea: 1073.090299666}
    note: Computed by trajectories at level model, within a factor of 2.2.
  - equation: 2 OH (+M) <=> H2O2 (+M)
    type: falloff
    low-P-rate-constant: {A: 2.359525260386e+23, b: -2.552791338699, Ea: 1028.185318741}
    high-P-rate-constant: {A: 3.979022625614e+19, b: -1.853248434947, Ea: 3222.869945139}
    Troe: {A: 0.3711670446408, T3: 78.03911695029, T1: 1.144912751243e+06,
    T2: 7087.349247209}
    efficiencies: {Ar: 0.699, C2H6: 1.58, CH4: 1.58, CO: 1.01, CO2: 1.24, H2: 2.15,
    H2O: 4.14, N2: 1.0, O2: 0.928}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7.
  - equation: H + H2O2 <=> H2 + HO2
    rate-constant: {A: 6.122103622646e+06, b: 2.108787272245, Ea: 5669.409548477}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.17 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: H2O2 + OH <=> H2O + HO2
    rate-constant: {A: 2.163882264162e+07, b: 1.754806645749, Ea: -3168.056907051}
    note: Computed by variational TST at level model, within a factor of 2.9. The model's committee disagrees at a stationary point, by 0.19 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H5 + O2 <=> CH3CHO + OH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 2.221546263466e+05, b: 1.774800041537,
      Ea: 925.4084643712}
      - {P: 3.0e+04, A: 3.161106712145e+05, b: 1.733637129322,
      Ea: 1075.069251669}
      - {P: 1.0e+05, A: 6.807384141113e+05, b: 1.644227846152,
      Ea: 1404.604150140}
      - {P: 3.0e+05, A: 2.358374192969e+06, b: 1.499678781382,
      Ea: 1948.678368035}
      - {P: 1.0e+06, A: 1.870337316826e+07, b: 1.259615998519,
      Ea: 2886.405627063}
      - {P: 3.0e+06, A: 1.791530806010e+08, b: 0.9995467546427,
      Ea: 3980.990395509}
      - {P: 1.0e+07, A: 1.055437926385e+09, b: 0.8007235553199,
      Ea: 5045.062052762}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: H2O2 + HCO <=> CH2O + HO2
    rate-constant: {A: 197.3958729778, b: 3.002054994815, Ea: 7703.101074014}
    note: Computed by variational TST at level model, within a factor of 2.8. The model's committee disagrees at a stationary point, by 0.22 eV/Å in the forces and 3 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H3 + CH4 <=> C2H4 + CH3
    rate-constant: {A: 264.0692624118, b: 3.197304111789, Ea: 7897.063568827}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.29 eV/Å in the forces and 3 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H3 + H <=> H2 + H2CC
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 7.143350133209e+07, b: 1.574320649449,
      Ea: 1755.707472777}
      - {P: 3.0e+04, A: 7.651881426428e+07, b: 1.566457088110,
      Ea: 1791.328675271}
      - {P: 1.0e+05, A: 9.467625028008e+07, b: 1.542171718867,
      Ea: 1904.139756861}
      - {P: 3.0e+05, A: 1.470951170020e+08, b: 1.492270143016,
      Ea: 2152.014820273}
      - {P: 1.0e+06, A: 2.841758041760e+08, b: 1.419768492533,
      Ea: 2608.180022664}
      - {P: 3.0e+06, A: 2.672862964250e+08, b: 1.435072215656,
      Ea: 2922.136531423}
      - {P: 1.0e+07, A: 2.527858652062e+07, b: 1.724075390479,
      Ea: 2523.022038925}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 3.4. The model's committee disagrees at a stationary point, by 0.18 eV/Å in the forces and 3 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H4 + OH (+M) <=> CH2CH2OH (+M)
    type: falloff
    low-P-rate-constant: {A: 3.237774770761e+09, b: 1.627973665618, Ea: -1.283632180716e+04}
    high-P-rate-constant: {A: 2.407900542532e+09, b: 1.320865019669, Ea: 684.9315855063}
    Troe: {A: 0.1424125103, T3: 583.8255193165, T1: 5215.504217695,
    T2: 9887.158144944}
    efficiencies: {Ar: 0.643, C2H6: 1.71, CH4: 1.76, CO: 1.01, CO2: 1.35, H2: 2.33,
    H2O: 10.7, N2: 1.0, O2: 0.929}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.2.
  - equation: CH2CH2OH + O2 <=> C2H3OH + HO2
    rate-constant: {A: 2835.614591595, b: 2.820991991279, Ea: 1.620479519604e+04}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.36 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H3OH + H <=> CH2CH2OH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.710411319735e-07, b: 3.677739403496,
      Ea: -1.128432297181e+04}
      - {P: 3.0e+04, A: 1.300029697091e-03, b: 2.739923751245,
      Ea: -1.085880166210e+04}
      - {P: 1.0e+05, A: 294.1649188646, b: 1.436950582468, Ea: -8984.326033437}
      - {P: 3.0e+05, A: 4.047791146261e+07, b: 0.2041474595611,
      Ea: -6294.030850576}
      - {P: 1.0e+06, A: 8.516425078305e+12, b: -1.042289564877,
      Ea: -2687.569060329}
      - {P: 3.0e+06, A: 2.097555759047e+17, b: -2.042558716511,
      Ea: 974.6746184108}
      - {P: 1.0e+07, A: 2.685066244395e+21, b: -2.943434704589,
      Ea: 5121.526952549}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.4. The model's committee disagrees at a stationary point, by 0.25 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H3 + O2 <=> CH2CO + OH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.320287448508e+07, b: 1.262982311742,
      Ea: 1042.296605307}
      - {P: 3.0e+04, A: 1.896883296313e+07, b: 1.220701313557,
      Ea: 1196.247836393}
      - {P: 1.0e+05, A: 3.797956672880e+07, b: 1.139841870222,
      Ea: 1496.599336204}
      - {P: 3.0e+05, A: 9.517130311659e+07, b: 1.033119409559,
      Ea: 1904.047044678}
      - {P: 1.0e+06, A: 3.120326994508e+08, b: 0.895789648, Ea: 2454.029746697}
      - {P: 3.0e+06, A: 8.061509292067e+08, b: 0.7871397382678,
      Ea: 2936.591023886}
      - {P: 1.0e+07, A: 1.262032622272e+09, b: 0.7383447265229,
      Ea: 3262.566670120}
    note: Computed by trajectories + master equation at level model, within a factor of 2.2.
  - equation: C2H3 + O2 (+M) <=> CH2CHOO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.835947951712e+22, b: -2.339827410306, Ea: -3832.141421049}
    high-P-rate-constant: {A: 3.805550037955e+10, b: 0.9173775342027, Ea: 3953.743985636}
    Troe: {A: 0.2788257458146, T3: 935.13940211, T1: 935.0800018941,
    T2: 6624.539393125}
    efficiencies: {Ar: 0.647, C2H6: 1.67, CH4: 1.75, CO: 1.01, CO2: 1.31, H2: 2.43,
    H2O: 5.65, N2: 1.0, O2: 0.926}
    note: Computed by trajectories + master equation at level model, within a factor of 2.5.
  - equation: CH2CHO + O (+M) <=> CH2CHOO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.039206816994e+25, b: -2.854498014155, Ea: 1491.154405319}
    high-P-rate-constant: {A: 1594.391065719, b: 2.946918044627, Ea: 4052.347996782}
    Troe: {A: 0.9716362805613, T3: 20.12689632943, T1: 887.3090249985,
    T2: 7860.139746049}
    efficiencies: {Ar: 0.647, C2H6: 1.67, CH4: 1.75, CO: 1.01, CO2: 1.31, H2: 2.43,
    H2O: 5.65, N2: 1.0, O2: 0.926}
    note: Computed by trajectories + master equation at level model, within a factor of 3.3.
  - equation: C2H3 + HO2 <=> C2H4 + O2
    rate-constant: {A: 6.265521202460e+10, b: 0.7, Ea: 1.356837552384e-10}
    note: Computed by trajectories at level model, within a factor of 2.3.
  - equation: C2H3 + H2O2 <=> C2H4 + HO2
    rate-constant: {A: 90.61005364024, b: 3.096366076505, Ea: -503.7483597860}
    note: Computed by variational TST at level model, within a factor of 2.8.
  - equation: CH2CHO + HO2 <=> OCH2CHO + OH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.314603934966e+13, b: -0.2946610944784,
      Ea: 228.7090892388}
      - {P: 3.0e+04, A: 1.317958457640e+13, b: -0.2949523708481,
      Ea: 230.0426958875}
      - {P: 1.0e+05, A: 1.332307426444e+13, b: -0.2961949848109,
      Ea: 235.5050717599}
      - {P: 3.0e+05, A: 1.439801962975e+13, b: -0.3051836406359,
      Ea: 271.1416258312}
      - {P: 1.0e+06, A: 2.552074062186e+13, b: -0.3716125410071,
      Ea: 528.6283382115}
      - {P: 3.0e+06, A: 1.624765143971e+14, b: -0.5859153003641,
      Ea: 1380.420243857}
      - {P: 1.0e+07, A: 1.021607311659e+16, b: -1.062228615815,
      Ea: 3408.506016801}
    note: Computed by trajectories + master equation at level model, within a factor of 2.4. The model's committee disagrees at a stationary point, by 0.19 eV/Å in the forces. `level` dft replaces the energies of the species, but not the trajectories.
  - equation: CH2CHO + HO2 <=> CH2O + HCO + OH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 7.875486143340e+09, b: 0.6267039542183,
      Ea: -91.92963711028}
      - {P: 3.0e+04, A: 1.115012314518e+10, b: 0.5862799672012,
      Ea: 60.15398706210}
      - {P: 1.0e+05, A: 3.515911024451e+10, b: 0.4531094203759,
      Ea: 576.7543997534}
      - {P: 3.0e+05, A: 3.355966354829e+11, b: 0.1925366887153,
      Ea: 1631.783757497}
      - {P: 1.0e+06, A: 1.226872081912e+13, b: -0.2197356726528,
      Ea: 3446.684927214}
      - {P: 3.0e+06, A: 1.884943093512e+14, b: -0.5249457762883,
      Ea: 5129.597683730}
      - {P: 1.0e+07, A: 1.384399900482e+14, b: -0.4676432161896,
      Ea: 5856.379517382}
    note: Computed by trajectories + master equation at level model, within a factor of 3.2.
  - equation: C2H3 + CH3CHO <=> C2H4 + CH2CHO
    rate-constant: {A: 1563.945956216, b: 2.810440866278, Ea: 4575.973622120}
    note: Computed by variational TST at level model, within a factor of 2.9. The model's committee disagrees at a stationary point, by 0.21 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H2 + HO2 (+M) <=> CHCHOOH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.780219856595e+05, b: 2.716999251463, Ea: 773.8640724871}
    high-P-rate-constant: {A: 1.844272471252e+23, b: -2.518371947789, Ea: 2.581416335882e+04}
    Troe: {A: 0.2239887799088, T3: 249.4422830706, T1: 2568.947284171,
    T2: 7401.993862063}
    efficiencies: {Ar: 0.636, C2H6: 1.7, CH4: 1.78, CO: 1.01, CO2: 1.33, H2: 2.43,
    H2O: 7.02, N2: 1.0, O2: 0.926}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.5. The model's committee disagrees at a stationary point, by 0.16 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH2CHO + HO2 <=> HOCH2CHO + O
    rate-constant: {A: 5.597805758101e+08, b: 1.0, Ea: 1669.251577258}
    note: Computed by trajectories at level model, within a factor of 5.2.
  - equation: C2H3 + O2 <=> CH2O + HCO
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.022700760472e+06, b: 1.829760377462,
      Ea: 2715.973999577}
      - {P: 3.0e+04, A: 1.4840222369e+06, b: 1.786312662661, Ea: 2873.964622448}
      - {P: 1.0e+05, A: 3.498272359821e+06, b: 1.686367079092,
      Ea: 3242.421061790}
      - {P: 3.0e+05, A: 1.369937236853e+07, b: 1.527527247159,
      Ea: 3838.749884202}
      - {P: 1.0e+06, A: 1.192060527339e+08, b: 1.276420178945,
      Ea: 4807.722863188}
      - {P: 3.0e+06, A: 1.165464851512e+09, b: 1.012924717512,
      Ea: 5872.073651811}
      - {P: 1.0e+07, A: 9.100229837240e+09, b: 0.7777475101994,
      Ea: 6922.055212095}
    note: Computed by trajectories + master equation at level model, within a factor of 2.4.
  - equation: C2H4 + O <=> CH3 + HCO
    rate-constant: {A: 1.513197509623e+11, b: 0.5058528876989, Ea: 750.5761459420}
    note: Computed by trajectories + master equation at level model, within a factor of 2.3.
  - equation: CH2O + O2 <=> HCOOH + O
    rate-constant: {A: 662.29007908, b: 2.775098492804, Ea: 5.511633580663e+04}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 6.7. The model's committee disagrees at a stationary point, by 0.63 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: HCOO + OH <=> CH2O + O2
    rate-constant: {A: 4.459858873640e+05, b: 1.186543214983, Ea: 3.969166431184e+04}
    note: Computed by trajectories + master equation at level model, within a factor of 2.3.
  - equation: CH3 + HO2 <=> CH3O + OH
    rate-constant: {A: 5.889948607872e+09, b: 0.8677397402681, Ea: -1349.959451785}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: CH3 + H2O2 <=> CH4 + HO2
    rate-constant: {A: 1018.678919284, b: 2.884164261013, Ea: 4250.884010378}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.20 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: 2 CH3 (+M) <=> C2H6 (+M)
    type: falloff
    low-P-rate-constant: {A: 8.370686908754e+50, b: -9.920425518679, Ea: 9036.461827670}
    high-P-rate-constant: {A: 5.089236262945e+07, b: 1.567091223648, Ea: -2816.659437045}
    Troe: {A: 0.5994832822194, T3: 48.46661791464, T1: 1578.277675905,
    T2: 8629.810831549}
    efficiencies: {Ar: 0.682, C2H6: 1.63, CH4: 1.63, CO: 1.01, CO2: 1.32, H2: 2.1,
    H2O: 4.47, N2: 1.0, O2: 0.936}
    note: Computed by trajectories + master equation at level model, within a factor of 2.3.
  - equation: CH3 + HO2 <=> CH3OOH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 8.304027430336e+47, b: -10.40201941491,
      Ea: 7.004997410074e+04}
      - {P: 3.0e+04, A: 1.636011290413e+42, b: -8.866815946973,
      Ea: 5.710137738289e+04}
      - {P: 1.0e+05, A: 1.214908286177e+35, b: -6.949771667255,
      Ea: 4.188674137109e+04}
      - {P: 3.0e+05, A: 2.022633070603e+27, b: -4.841598092420,
      Ea: 2.741905456177e+04}
      - {P: 1.0e+06, A: 5.081519841674e+19, b: -2.746915598569,
      Ea: 1.382431881223e+04}
      - {P: 3.0e+06, A: 4.415358931789e+15, b: -1.583833587586,
      Ea: 5266.699645032}
      - {P: 1.0e+07, A: 3.440665316933e+15, b: -1.459729071011,
      Ea: 917.9461817340}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7. The fit is off by up to a factor of 1.6.
  - equation: C2H3 + H <=> C2H2 + H2
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 4.009906494382e+09, b: 1.246267525642,
      Ea: 938.3598796270}
      - {P: 3.0e+04, A: 1.526289894357e+10, b: 1.091675186497,
      Ea: 1559.352256716}
      - {P: 1.0e+05, A: 9.225436622068e+10, b: 0.8845071678605,
      Ea: 2431.652201227}
      - {P: 3.0e+05, A: 4.541449942254e+11, b: 0.7025586464529,
      Ea: 3269.140841129}
      - {P: 1.0e+06, A: 1.316041650569e+12, b: 0.5844856621095,
      Ea: 3969.924913754}
      - {P: 3.0e+06, A: 1.172513976325e+12, b: 0.6043243405570,
      Ea: 4194.926188965}
      - {P: 1.0e+07, A: 8.958623664099e+10, b: 0.9113530642372,
      Ea: 3426.203552078}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 3.4.
  - equation: C2H4 + O <=> CH3 + CO + H
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 7.358756704187e+10, b: 0.6608486508369,
      Ea: 5227.745965254}
      - {P: 3.0e+04, A: 7.366587280742e+10, b: 0.6607272543513,
      Ea: 5228.309038775}
      - {P: 1.0e+05, A: 7.394404323629e+10, b: 0.6602970016088,
      Ea: 5230.302301791}
      - {P: 3.0e+05, A: 7.477001777137e+10, b: 0.6590286234057,
      Ea: 5236.163883786}
      - {P: 1.0e+06, A: 7.792068842483e+10, b: 0.6543153562021,
      Ea: 5257.917796807}
      - {P: 3.0e+06, A: 8.799986265983e+10, b: 0.6404460135110,
      Ea: 5322.894296574}
      - {P: 1.0e+07, A: 1.260687792508e+11, b: 0.5997525168752,
      Ea: 5527.209608123}
    note: Computed by trajectories + master equation at level model, within a factor of 2.3.
  - equation: C2H4 + O <=> CH3CO + H
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.939589748658e+08, b: 1.077400476699,
      Ea: 47.04218395924}
      - {P: 3.0e+04, A: 1.942020502667e+08, b: 1.077267961429,
      Ea: 48.23857856306}
      - {P: 1.0e+05, A: 1.950016215967e+08, b: 1.076835594630,
      Ea: 52.28380066899}
      - {P: 3.0e+05, A: 1.969316981604e+08, b: 1.075815838347,
      Ea: 62.83623117402}
      - {P: 1.0e+06, A: 2.016040735880e+08, b: 1.073487149962,
      Ea: 93.20558189020}
      - {P: 3.0e+06, A: 2.158439080858e+08, b: 1.066469469751,
      Ea: 171.1972141828}
      - {P: 1.0e+07, A: 3.677121447934e+08, b: 1.006946607205,
      Ea: 536.1262420061}
    note: Computed by trajectories + master equation at level model, within a factor of 2.3.
  - equation: C2H6 + H <=> C2H5 + H2
    rate-constant: {A: 4.287344373452e+07, b: 2.081139541949, Ea: 5787.548624524}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.17 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: HO2 + O <=> O2 + OH
    rate-constant: {A: 2.952074798375e+10, b: 0.86, Ea: 3.541015075735e-11}
    note: Computed by trajectories at level model, within a factor of 2.
  - equation: C2H5 + O2 <=> C2H4 + HO2
    rate-constant: {A: 169.7306954132, b: 3.151657859709, Ea: 1.416098461348e+04}
    note: Computed by variational TST at level model, within a factor of 2.9. The model's committee disagrees at a stationary point, by 0.29 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H4 + HO2 (+M) <=> CH2CH2OOH (+M)
    type: falloff
    low-P-rate-constant: {A: 202.8298113162, b: 3.747812523793, Ea: 1497.851662066}
    high-P-rate-constant: {A: 1.929166113040e+07, b: 1.800692259382, Ea: 1.469088966609e+04}
    Troe: {A: 0.1362172872490, T3: 421.8524055442, T1: 1.417717781450e+04,
    T2: 3.294163190501e+04}
    efficiencies: {Ar: 0.634, C2H6: 1.69, CH4: 1.78, CO: 1.01, CO2: 1.32, H2: 2.45,
    H2O: 5.32, N2: 1.0, O2: 0.926}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.4. The model's committee disagrees at a stationary point, by 0.22 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH2CH2OOH + O2 <=> CH2CHOOH + HO2
    rate-constant: {A: 0.2905524632772, b: 3.799605130023, Ea: 1.683521506924e+04}
    note: Computed by variational TST at level model, within a factor of 2.8. The model's committee disagrees at a stationary point, by 0.36 eV/Å in the forces and 3 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H4 + O <=> CH2 + CH2O
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 2.177442065749e+09, b: 1.043825733487,
      Ea: 4118.783904479}
      - {P: 3.0e+04, A: 2.315614796733e+09, b: 1.036885288353,
      Ea: 4154.509740770}
      - {P: 1.0e+05, A: 2.608000517241e+09, b: 1.023613436704,
      Ea: 4229.654729629}
      - {P: 3.0e+05, A: 3.043898955818e+09, b: 1.006734434632,
      Ea: 4343.589128950}
      - {P: 1.0e+06, A: 3.495006333066e+09, b: 0.9929770487642,
      Ea: 4505.027796757}
      - {P: 3.0e+06, A: 3.322661027479e+09, b: 1.002283825726,
      Ea: 4641.116113958}
      - {P: 1.0e+07, A: 2.807903768341e+09, b: 1.026715074960,
      Ea: 4819.598613102}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 4. The model's committee disagrees at a stationary point, by 0.40 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H3OH + H <=> CH2CHO + H2
    rate-constant: {A: 1.951157058264e+06, b: 2.173561413089, Ea: 1680.628368464}
    note: Computed by variational TST at level model, within a factor of 2.9. The model's committee disagrees at a stationary point, by 0.23 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH2CHO + H <=> CH3CHO
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.371389871949e+36, b: -8.318806303380,
      Ea: 9152.553886006}
      - {P: 3.0e+04, A: 2.139715632299e+38, b: -8.759412422210,
      Ea: 8113.956583122}
      - {P: 1.0e+05, A: 3.503151658864e+41, b: -9.428764233268,
      Ea: 8654.813583902}
      - {P: 3.0e+05, A: 2.309094566368e+44, b: -9.981354537554,
      Ea: 1.025176229889e+04}
      - {P: 1.0e+06, A: 3.894626724366e+46, b: -10.33560208449,
      Ea: 1.245998006417e+04}
      - {P: 3.0e+06, A: 2.911404463114e+47, b: -10.33854670628,
      Ea: 1.435491671507e+04}
      - {P: 1.0e+07, A: 5.752346847384e+46, b: -9.892725601231,
      Ea: 1.572480081165e+04}
    note: Computed by trajectories + master equation at level model, within a factor of 2.6.
  - equation: CH2 + O2 <=> CO2 + 2 H
    rate-constant: {A: 9.025909169870e+09, b: 0.3993791266118, Ea: -2052.146390882}
    note: Computed by trajectories + master equation at level model, within a factor of 2.8.
  - equation: 2 CH2CHO <=> C2H3OH + CH2CO
    rate-constant: {A: 2932.416236405, b: 2.413712256474, Ea: 5011.173543253}
    note: Computed by variational TST at level model, within a factor of 3.2. The model's committee disagrees at a stationary point, by 0.60 eV/Å in the forces and 6 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH2CHO + H (+M) <=> C2H3OH (+M)
    type: falloff
    low-P-rate-constant: {A: 5.161299508890e+53, b: -10.24990689538, Ea: 9772.819317536}
    high-P-rate-constant: {A: 5.053723630537e+10, b: 0.7835827246284, Ea: -1194.188573962}
    Troe: {A: 0.3973742380681, T3: 206.0650027684, T1: 2060.178512946,
    T2: 7110.868975111}
    efficiencies: {Ar: 0.674, C2H6: 1.62, CH4: 1.66, CO: 1.01, CO2: 1.28, H2: 2.31,
    H2O: 8.06, N2: 1.0, O2: 0.929}
    note: Computed by trajectories + master equation at level model, within a factor of 2.3.
  - equation: 2 O (+M) <=> O2 (+M)
    type: falloff
    low-P-rate-constant: {A: 3.426138472537e+14, b: -0.4377935525370, Ea: 577.6745079154}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CO2 + H (+M) <=> HCOO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.852580713297e+16, b: -0.6986127609565, Ea: 1.592699627844e+04}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1.621871969985e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3 + CO (+M) <=> CH3CO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.347976837586e+21, b: -2.300139327062, Ea: 6181.834975829}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 5217.080154076}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: HCOO + O2 <=> CO2 + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3CHO + OH <=> CH3CO + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 688.8860985118}
    note: screening estimate (hydrogen transfer)
  - equation: CH3CHO + H <=> CH3CO + H2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3955.047149671}
    note: screening estimate (hydrogen transfer)
  - equation: HCO + OH <=> CO + H2O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: H + HCO <=> CO + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HCO + O <=> CO + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HCO + O <=> CO2 + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + OH (+M) <=> H2O (+M)
    type: falloff
    low-P-rate-constant: {A: 1.363543397050e+19, b: -1.436140429066, Ea: 1362.144057684}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: 2 H (+M) <=> H2 (+M)
    type: falloff
    low-P-rate-constant: {A: 9.4549884375e+16, b: -0.9144029140788, Ea: 1169.124192121}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: O + OH (+M) <=> HO2 (+M)
    type: falloff
    low-P-rate-constant: {A: 6.312432547675e+15, b: -0.6153526700837, Ea: 599.8328149612}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + O (+M) <=> OH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.2727841905e+17, b: -0.8535420719363, Ea: 1042.540483902}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + OH <=> H2 + O
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 9266.018813723}
    note: screening estimate (hydrogen transfer)
  - equation: 2 OH <=> H2O + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 3554.262556849}
    note: screening estimate (hydrogen transfer)
  - equation: HO2 + OH <=> H2O + O2
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + O <=> CH2O + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH3O + O <=> CH3 + O2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CO + H2 (+M) <=> CH2O (+M)
    type: falloff
    low-P-rate-constant: {A: 6.074740741961e+22, b: -2.286681417929, Ea: 5.203495970340e+04}
    high-P-rate-constant: {A: 1.0e+12, b: 0.0, Ea: 5.015966336880e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular elimination)
  - equation: CH2O + O <=> HCO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 4057.975367649}
    note: screening estimate (hydrogen transfer)
  - equation: CH2O + O <=> H + HCOO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 4772.489154402}
    note: screening estimate (addition-elimination)
  - equation: CH2O + H (+M) <=> CH3O (+M)
    type: falloff
    low-P-rate-constant: {A: 1.339184747352e+26, b: -3.222136788542, Ea: 5750.243534042}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2259.321928840}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3O + O2 <=> CH2O + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + O (+M) <=> CH3O (+M)
    type: falloff
    low-P-rate-constant: {A: 1.6452629574e+33, b: -4.690806952480, Ea: 5762.328430464}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3O + CO <=> CH3 + CO2
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 36.47894537312}
    note: screening estimate (addition-elimination)
  - equation: CH3O + H <=> CH3 + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + O <=> H + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH3 + OH <=> CH2 + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6271.496755895}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + OH <=> CH2O + H
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + O2 <=> HCO + OH
    rate-constant: {A: 2.0e+11, b: 0.0, Ea: 1619.577197839}
    note: screening estimate (addition-rearrangement)
  - equation: CH2 + OH <=> CH3 + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6468.157152084}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + H2 <=> CH3 + H
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 7083.695368878}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + H (+M) <=> CH3 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.955177769664e+27, b: -3.251136092859, Ea: 3550.261743982}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3CHO + OH <=> CH2CHO + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1601.679423279}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHO + O <=> CH2 + HCOO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHO + O <=> CH2O + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHO + H <=> CH3 + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H3 + O <=> CH2 + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H3 + O (+M) <=> CH2CHO (+M)
    type: falloff
    low-P-rate-constant: {A: 3.548859552648e+45, b: -7.728274561847, Ea: 1.020446944782e+04}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + CO2 <=> CH2CHO + CO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 9839.528626655}
    note: screening estimate (addition-elimination)
  - equation: C2H3 + OH <=> CH2CHO + H
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + CH3 <=> C2H4 + H
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + O <=> CH2 + CO2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + H (+M) <=> CH3CO (+M)
    type: falloff
    low-P-rate-constant: {A: 9.880332754747e+39, b: -6.772142779189, Ea: 6909.324938189}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + O <=> CH2CO + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHO + H <=> CH2CO + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHO + O <=> CH2CO + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CO + OH <=> CH2OH + CO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 912.2679213590}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + O <=> H + OCCHO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3886.063991508}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + OH <=> H2O + HCCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 4683.785245697}
    note: screening estimate (hydrogen transfer)
  - equation: CO + HCO (+M) <=> OCCHO (+M)
    type: falloff
    low-P-rate-constant: {A: 8.839432820617e+14, b: -0.7624159282091, Ea: 9516.256168436}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 8697.258933530}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2O + H (+M) <=> CH2OH (+M)
    type: falloff
    low-P-rate-constant: {A: 7.364555168104e+31, b: -4.579775985694, Ea: 6461.543149616}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 616.3703032334}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3O <=> CH2OH
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 3.359456478623e+04}
    note: screening estimate (1,2- or 1,3-hydrogen shift)
  - equation: CH2OH + O2 <=> CH2O + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2OH + H <=> CH2O + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2OH + H <=> CH3 + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: HCCO + O2 <=> O + OCCHO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: HCCO + O <=> CO + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: O + OCCHO <=> CO2 + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: O + OCCHO <=> CO + HCOO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + HCCO <=> CH2 + CO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: HCCO + O (+M) <=> OCCHO (+M)
    type: falloff
    low-P-rate-constant: {A: 8.987075218718e+35, b: -5.357437981968, Ea: 6648.639801979}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: HCCO + OH <=> H + OCCHO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + HCCO (+M) <=> CH2CO (+M)
    type: falloff
    low-P-rate-constant: {A: 9.766694187417e+36, b: -5.768841657211, Ea: 6487.163282893}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: HCCO + OH <=> CH2CO + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 8313.692231555}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + OH (+M) <=> CH2OH (+M)
    type: falloff
    low-P-rate-constant: {A: 3.308416792428e+33, b: -4.833747079456, Ea: 6004.865025665}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H2 + O <=> CH2 + CO
    rate-constant: {A: 3.0e+12, b: 0.0, Ea: 7015.994595810}
    note: screening estimate (addition-rearrangement)
  - equation: CH3 + H (+M) <=> CH4 (+M)
    type: falloff
    low-P-rate-constant: {A: 2.943968923087e+34, b: -5.131715879341, Ea: 4892.758952632}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + O <=> C2H2 + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + OH <=> CH4 + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 8890.109340392}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + OH <=> C2H2 + H2O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + HO2 <=> CH4 + O2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2O + CH3 <=> CH4 + HCO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 3362.795593128}
    note: screening estimate (hydrogen transfer)
  - equation: CH4 + OH <=> CH3 + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 4268.042862886}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + CH3 <=> C2H2 + CH4
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + H <=> CH + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HCOO <=> HOCO
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 3.162716542022e+04}
    note: screening estimate (1,2- or 1,3-hydrogen shift)
  - equation: C2H6 + O <=> C2H5 + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 9195.410146820}
    note: screening estimate (hydrogen transfer)
  - equation: CH2O + OH <=> H + HCOOH
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 2199.385109863}
    note: screening estimate (addition-elimination)
  - equation: H2O2 + O <=> HO2 + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3812.344710164}
    note: screening estimate (hydrogen transfer)
  - equation: CO2 + H (+M) <=> HOCO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.825704614908e+20, b: -1.702072932042, Ea: 1.047822244145e+04}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 8841.126684455}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: HCOOH + O <=> HOCO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 7896.122796365}
    note: screening estimate (hydrogen transfer)
  - equation: HCOO + OH <=> HCOOH + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6055.080507142}
    note: screening estimate (hydrogen transfer)
  - equation: HCOOH + OH <=> H2O + HOCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 2350.0938751}
    note: screening estimate (hydrogen transfer)
  - equation: H + HCOOH <=> H2 + HOCO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 7245.464221521}
    note: screening estimate (hydrogen transfer)
  - equation: CH + O <=> CO + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH + CO2 <=> CO + HCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH + O2 <=> HCO + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CO + OH (+M) <=> HOCO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.731874408837e+18, b: -1.490839796085, Ea: 3073.253064737}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1076.862001509}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H2 + HCOO <=> H + HCOOH
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6651.093357624}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + HO2 <=> C2H4 + H2O2
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HOCO + O2 <=> CO2 + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: H + HO2 (+M) <=> H2O2 (+M)
    type: falloff
    low-P-rate-constant: {A: 5.221431369967e+27, b: -3.365596721478, Ea: 4201.884034424}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H5 + H (+M) <=> C2H6 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.080630303212e+61, b: -12.23178970583, Ea: 1.416645594285e+04}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH + OH <=> H + HCO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: HOCO + O <=> CO2 + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + O <=> CH + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HCCO + O <=> CH + CO2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H5 + H <=> 2 CH3
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H5 + H <=> C2H4 + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH + CH3 <=> C2H3 + H
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + OH <=> CH + H2O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HCO + OH <=> H + HOCO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H6 + OH <=> C2H5 + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 3081.397570254}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + CH3 (+M) <=> C2H5 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.257932964321e+48, b: -8.731223311097, Ea: 9979.924183420}
    high-P-rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH + CO (+M) <=> HCCO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.073928602634e+22, b: -2.165169106366, Ea: 3640.610674978}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + O <=> CH + CH2O
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + CH3 <=> C2H5 + CO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 2248.132115618}
    note: screening estimate (addition-elimination)
  - equation: CH3CHO + OH <=> CH3 + HCOOH
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1471.112971741}
    note: screening estimate (addition-elimination)
  - equation: CH + H <=> C + H2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1760.871510454}
    note: screening estimate (hydrogen transfer)
  - equation: H + HCCO <=> C2O + H2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 6722.977482046}
    note: screening estimate (hydrogen transfer)
  - equation: CH + O <=> C + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2088.725582532}
    note: screening estimate (hydrogen transfer)
  - equation: C + O2 <=> CO + O
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2O + H2O (+M) <=> CH3OOH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.467514959685e+30, b: -4.480472635539, Ea: 8.565915185106e+04}
    high-P-rate-constant: {A: 1.0e+11, b: 0.0, Ea: 8.039515511718e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular elimination)
  - equation: CH3O + OH (+M) <=> CH3OOH (+M)
    type: falloff
    low-P-rate-constant: {A: 2.976170191897e+41, b: -7.619809601629, Ea: 9447.009851578}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C + OH <=> CO + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2O + O <=> 2 CO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2O + O <=> C + CO2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2O + H <=> CH + CO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C + CH2O <=> CH2 + CO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: HCCO + O <=> C2O + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 7350.250643092}
    note: screening estimate (hydrogen transfer)
  - equation: HCCO + OH <=> C2O + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 2056.734883869}
    note: screening estimate (hydrogen transfer)
  - equation: CH + OH <=> C + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 28.30467388903}
    note: screening estimate (hydrogen transfer)
  - equation: C2O + H (+M) <=> HCCO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.224626974576e+28, b: -3.455049234115, Ea: 4364.844226514}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + HCCOH <=> C2H2 + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 5292.026579351}
    note: screening estimate (addition-elimination)
  - equation: CH3 + OH (+M) <=> CH3OH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.244304223174e+41, b: -7.035719227646, Ea: 7685.351658044}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C + CH3 <=> H + H2CC
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H3OH + H <=> C2H4 + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 9409.927761354}
    note: screening estimate (addition-elimination)
  - equation: C2O + O2 <=> C2O2 + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H2CC <=> C2H2
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 1.897327398037e+04}
    note: screening estimate (1,2- or 1,3-hydrogen shift)
  - equation: 2 CO (+M) <=> C2O2 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.567102397682e+16, b: -0.8610991133311, Ea: 7.962321501309e+04}
    high-P-rate-constant: {A: 1.0e+12, b: 0.0, Ea: 7.728907498929e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2O2 + H <=> CO + HCO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2O2 + OH <=> CO + HOCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH3OH + O <=> CH2OH + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 6959.733878643}
    note: screening estimate (hydrogen transfer)
  - equation: CH3OH + H <=> CH2OH + H2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 6349.728171826}
    note: screening estimate (hydrogen transfer)
  - equation: CH3OH + OH <=> CH2OH + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1852.670217521}
    note: screening estimate (hydrogen transfer)
  - equation: CH3O + OH <=> CH3OH + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 8811.475811319}
    note: screening estimate (hydrogen transfer)
  - equation: CO2 + H2CC <=> CH2CO + CO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH3OH + OH <=> CH3O + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 4322.822481945}
    note: screening estimate (hydrogen transfer)
  - equation: H + HCCO (+M) <=> HCCOH (+M)
    type: falloff
    low-P-rate-constant: {A: 3.446319041082e+35, b: -5.455821722435, Ea: 6587.552978465}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3O + H2 <=> CH3OH + H
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 9527.575332445}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3OH + O <=> CH2 + HCOOH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1029.604230622}
    note: screening estimate (addition-elimination)
  - equation: C2H3OH + O <=> CH2CHO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2976.854830419}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3OH + OH <=> CH2CHO + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 201.0212819862}
    note: screening estimate (hydrogen transfer)
  - equation: C2H2 + H2O (+M) <=> C2H3OH (+M)
    type: falloff
    low-P-rate-constant: {A: 9.626724563077e+44, b: -8.118336624114, Ea: 4.777780708295e+04}
    high-P-rate-constant: {A: 1.0e+11, b: 0.0, Ea: 3.779090120649e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular elimination)
  - equation: HCCO + O <=> C2O2 + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2O + OH <=> C2O2 + H
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2OH + H (+M) <=> CH3OH (+M)
    type: falloff
    low-P-rate-constant: {A: 3.534227757048e+44, b: -7.812252479981, Ea: 8117.579354597}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + O <=> H2CC + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1921.093041559}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + OH <=> H2CC + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 11.88809501807}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + OH (+M) <=> C2H3OH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.923735985495e+49, b: -9.080053759247, Ea: 1.197293723656e+04}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H2 + H2CC (+M) <=> C2H4 (+M)
    type: falloff
    low-P-rate-constant: {A: 9.624192811271e+40, b: -6.842385059562, Ea: 2.311446384084e+04}
    high-P-rate-constant: {A: 1.0e+12, b: 0.0, Ea: 1.608156792697e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular elimination)
  - equation: HCCOH <=> CH2CO
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 2.297108544835e+04}
    note: screening estimate (molecular dynamics)
  - equation: CH3 + O2 (+M) <=> CH3OO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.438212071363e+31, b: -4.903543901926, Ea: 4938.578089277}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + HO2 <=> CH2CHO + OH
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H3 + HO2 <=> C2H2 + H2O2
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + CH2O <=> C2H4 + HCO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 1947.383559884}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHO + HO2 <=> CH2CO + H2O2
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHO + HO2 <=> CH3CHO + O2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHO + HO2 <=> C2H3OH + O2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 134.5314113929}
    note: screening estimate (hydrogen transfer)
  - equation: CH3CHO + O <=> CH3 + CO + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: CH3CHO + O <=> CH3 + HOCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: C2H5 + HCO <=> CH2CHO + CH3
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHO + O (+M) <=> OCH2CHO (+M)
    type: falloff
    low-P-rate-constant: {A: 9.730019497711e+48, b: -8.819351398361, Ea: 1.088487169402e+04}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2O + HCO (+M) <=> OCH2CHO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.393154094922e+15, b: -0.6910889561824, Ea: 6788.658013447}
    high-P-rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 7648.907150304}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + OCH2CHO <=> C2H3OH + O
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + OCHCHO (+M) <=> OCH2CHO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.638676630546e+34, b: -5.389227047566, Ea: 5677.001076037}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1887.971367721}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + OCHCHO <=> H2 + OCCHO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2347.807254988}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHO + O <=> H + OCHCHO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: CH3CHO + H <=> CH2CHO + H2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 5877.294244981}
    note: screening estimate (hydrogen transfer)
  - equation: CHCHOOH <=> CH2CHOO
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 8802.798529310}
    note: screening estimate (hydrogen shift)
  - equation: CH2CHO + CH3 <=> CH2CO + CH4
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H + H2 <=> C2H2 + H
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 739.2475944442}
    note: screening estimate (hydrogen transfer)
  - equation: C2H + O <=> CH + CO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H + O <=> C2O + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H + O <=> C + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H + O2 <=> HCCO + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H + OH <=> C2H2 + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 549.8682702591}
    note: screening estimate (hydrogen transfer)
  - equation: C2H + CO2 <=> CO + HCCO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 1309.297419237}
    note: screening estimate (addition-elimination)
  - equation: C2H + OH <=> H + HCCO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H + H2O <=> C2H2 + OH
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 4074.477480352}
    note: screening estimate (hydrogen transfer)
  - equation: C + CH2 <=> C2H + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + HCCOH <=> H2 + HCCO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 421.4699615922}
    note: screening estimate (hydrogen transfer)
  - equation: C + HCCO <=> C2H + CO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H2CC + O2 <=> CH2CO + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H2 + O2 <=> CH2CO + O
    rate-constant: {A: 2.0e+11, b: 0.0, Ea: 2.185832580877e+04}
    note: screening estimate (addition-rearrangement)
  - equation: CH + HCO <=> C2H2 + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH3OO + CO <=> CH3O + CO2
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2O2 + H (+M) <=> OCCHO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.104765611020e+37, b: -5.573925247075, Ea: 6145.460057237}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2CHO + CH2O <=> CH3CHO + HCO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 6938.704892017}
    note: screening estimate (hydrogen transfer)
  - equation: C + CO (+M) <=> C2O (+M)
    type: falloff
    low-P-rate-constant: {A: 7.815293079329e+13, b: -0.03837730164923, Ea: 793.0678260173}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H2 + O2 <=> HCCO + OH
    rate-constant: {A: 2.0e+11, b: 0.0, Ea: 2.353899127394e+04}
    note: screening estimate (addition-rearrangement)
  - equation: H + HO2 <=> H2O + O
    rate-constant: {A: 3.0e+12, b: 0.0, Ea: 5460.512904133}
    note: screening estimate (molecular dynamics)
  - equation: H + OCCHO <=> CH2O + CO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + OCCHO <=> 2 HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + OCCHO <=> C2O2 + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: O + OCCHO <=> C2O2 + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H6 + CH3 <=> C2H5 + CH4
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 8132.446391473}
    note: screening estimate (hydrogen transfer)
  - equation: CH3CHO + H <=> CH2O + CH3
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 8364.472142199}
    note: screening estimate (addition-elimination)
  - equation: CO + H2O (+M) <=> HCOOH (+M)
    type: falloff
    low-P-rate-constant: {A: 4.941019242628e+29, b: -4.393688438530, Ea: 5.195776351391e+04}
    high-P-rate-constant: {A: 1.0e+12, b: 0.0, Ea: 4.691662260294e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular dynamics)
  - equation: CH2 + O2 <=> H + HCOO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: CH3CO + H2O2 <=> CH3CHO + HO2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 9046.898264785}
    note: screening estimate (hydrogen transfer)
  - equation: CH + CH3 <=> C + CH4
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1599.196402870}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CO + H2O (+M) <=> HOCH2CHO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.725319324621e+46, b: -8.611852714688, Ea: 5.698818916869e+04}
    high-P-rate-constant: {A: 1.0e+11, b: 0.0, Ea: 4.771293219215e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular elimination)
  - equation: CH2CHO + OH (+M) <=> HOCH2CHO (+M)
    type: falloff
    low-P-rate-constant: {A: 9.521486136504e+54, b: -10.67146478359, Ea: 1.234033386082e+04}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + HOCH2CHO <=> CH2O + CH2OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 6274.725473045}
    note: screening estimate (addition-elimination)
  - equation: HOCH2CHO + O <=> CH2OH + HCOO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2332.539292045}
    note: screening estimate (addition-elimination)
  - equation: HOCH2CHO + OH <=> CH2OH + HCOOH
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 681.7721617008}
    note: screening estimate (addition-elimination)
  - equation: CH3CHO + O <=> CH3 + CO2 + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: CH3CHO + O <=> CH2OH + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: 2 CH2CHO <=> CH2CO + CH3CHO
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: O + OCHCHO <=> HCO + HCOO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 628.8040842941}
    note: screening estimate (addition-elimination)
  - equation: H + OCHCHO <=> CH2O + HCO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3135.189362013}
    note: screening estimate (addition-elimination)
  - equation: CH2CHO + OH <=> CH2CO + H2O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHO + OH <=> CH2OH + HCO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHO + OH <=> CH2 + HCOOH
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H3OH + CH3 <=> CH2CHO + CH4
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 2386.120996429}
    note: screening estimate (hydrogen transfer)
  - equation: 2 HCO (+M) <=> OCHCHO (+M)
    type: falloff
    low-P-rate-constant: {A: 8.455858871499e+35, b: -6.053585833837, Ea: 8685.430831854}
    high-P-rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + CH3 <=> CH4 + H2CC
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 1452.955375440}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHO + H2O2 <=> CH3CHO + HO2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 6616.331709881}
    note: screening estimate (hydrogen transfer)
  - equation: O2 + OCH2CHO <=> HO2 + OCHCHO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + CH3CHO <=> CH3CO + CH4
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 3710.805330836}
    note: screening estimate (hydrogen transfer)
  - equation: CH3OO + H (+M) <=> CH3OOH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.249247339105e+53, b: -9.747140530397, Ea: 1.294689750165e+04}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CO + HCOO <=> CO2 + HCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1116.050717923}
    note: screening estimate (addition-elimination)
  - equation: CH2CHO + CH3OO <=> CH2CO + CH3OOH
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + O <=> CH2O + CH3
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H5 + O <=> CH3CHO + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H5 + O <=> C2H4 + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + HO2 <=> CH2O + H2O
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: C2H5 + CH2CHO <=> C2H6 + CH2CO
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + CH2CHO <=> C2H4 + CH3CHO
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + CH2CHO <=> C2H3OH + C2H4
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + CH3 <=> C2H4 + CH4
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: 2 C2H5 <=> C2H4 + C2H6
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3CHO + O <=> CH3 + HCOO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3665.175477979}
    note: screening estimate (addition-elimination)
  - equation: C2H5 + CH2O <=> C2H6 + HCO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 4598.133535643}
    note: screening estimate (hydrogen transfer)
  - equation: CH3CHO + O <=> CH3CO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 4439.424102903}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + HO2 <=> C2H6 + O2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + CH3CHO <=> C2H6 + CH3CO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 5003.624455801}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + H2O2 <=> C2H6 + HO2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 4336.418267060}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + CH3CHO <=> CH2CHO + CH4
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 5578.704752427}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHOO + CH3 <=> CH2CHO + CH3O
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOO + H <=> CH2CHO + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOO + H <=> CH3CHO + O
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOO + H <=> C2H4 + O2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOO + H <=> C2H3 + HO2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H3 + CH2CHO <=> C2H4 + CH2CO
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + CH2CHO <=> C2H2 + CH3CHO
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + CH2CHO <=> C2H2 + C2H3OH
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + CH3CHO <=> C2H4 + CH3CO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 2214.260793611}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + O2 (+M) <=> C2H5OO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.244929860277e+41, b: -7.828252759906, Ea: 7320.815361089}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2CH2OOH <=> C2H5OO
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 1.095446556804e+04}
    note: screening estimate (hydrogen shift)
  - equation: CH2CHO + OH (+M) <=> CH2CHOOH (+M)
    type: falloff
    low-P-rate-constant: {A: 7.039782126012e+22, b: -2.904419313172, Ea: 487.6411334725}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2CO + H2O (+M) <=> CH2CHOOH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.471897335736e+27, b: -3.682804750256, Ea: 8.785465304346e+04}
    high-P-rate-constant: {A: 1.0e+11, b: 0.0, Ea: 8.562768303474e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular elimination)
  - equation: C2H3 + HO2 (+M) <=> CH2CHOOH (+M)
    type: falloff
    low-P-rate-constant: {A: 2.490186500312e+52, b: -10.07911880143, Ea: 1.370662949012e+04}
    high-P-rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2CHOOH + O <=> OCH2CHO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOOH + O <=> CH2CHO + HO2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOOH + H <=> CH3CHO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOOH + H <=> C2H4 + HO2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 753.3443689441}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOOH + O <=> CH2CHOO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3170.958656438}
    note: screening estimate (hydrogen transfer)
  - equation: C2H2 + H2O2 (+M) <=> CH2CHOOH (+M)
    type: falloff
    low-P-rate-constant: {A: 2.363959228380e+51, b: -9.771594560622, Ea: 4.836685949272e+04}
    high-P-rate-constant: {A: 1.0e+11, b: 0.0, Ea: 3.622851272340e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular elimination)
  - equation: CH2CHOOH + H <=> CH2CHOO + H2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2763.755035244}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHOO + H (+M) <=> CH2CHOOH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.268301695370e+60, b: -11.70450076298, Ea: 1.419854374620e+04}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2CHOOH + OH <=> CH2CHOO + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 253.7299219283}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHOOH + OH <=> C2H3OH + HO2
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 926.7359030038}
    note: screening estimate (addition-elimination)
  - equation: CH2CHOOH + OH <=> CHCHOOH + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 4907.258845314}
    note: screening estimate (hydrogen transfer)
  - equation: CHCHOOH + OH <=> CH2CHOOH + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 8022.033708906}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHOOH + H (+M) <=> CH2CH2OOH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.865468482904e+49, b: -9.656130365029, Ea: 7685.798505063}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 175.5012346035}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CHCHOOH + H (+M) <=> CH2CHOOH (+M)
    type: falloff
    low-P-rate-constant: {A: 3.756114123639e+61, b: -11.99611494763, Ea: 1.378845681641e+04}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CHCHOOH + H2 <=> CH2CHOOH + H
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 8705.943286418}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHOOH + CH3 <=> CH2CHOO + CH4
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 2560.222588584}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHOO + HO2 <=> CH2CHOOH + O2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 96.98434464347}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CHOOH + H <=> C2H5 + O2
    rate-constant: {A: 3.0e+12, b: 0.0, Ea: 1.781305903457e+04}
    note: screening estimate (addition-rearrangement)
  - equation: CH2CHO + CH2CHOO <=> CH2CHOOH + CH2CO
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH4 + CHCHOOH <=> CH2CHOOH + CH3
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 9077.979266270}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + CH2CHOOH <=> C2H4 + CH2CHOO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 1349.694967868}
    note: screening estimate (hydrogen transfer)
  - equation: 2 CH2CHO <=> 2 CH2CO + H2
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
format_version: 1
