// Written by scripts/math/fit.ts. Change that, not this.

// e^x = 1 + x + x^2 P(x). Error 2^-26.2.
float __exp_polynomial__float(float x) {
  float p = 1.38825353e-3f;
  p = __ir_mad(p, x, 8.36653635e-3f);
  p = __ir_mad(p, x, 4.16672006e-2f);
  p = __ir_mad(p, x, 1.66665435e-1f);
  p = __ir_mad(p, x, 4.99999970e-1f);
  return p;
}

// e^x = 1 + x + x^2 P(x). Error 2^-55.6.
double __exp_polynomial__double(double x) {
  double p = 2.5053792009495564e-8;
  p = __ir_mad(p, x, 2.762607472573807e-7);
  p = __ir_mad(p, x, 2.755740758302056e-6);
  p = __ir_mad(p, x, 2.4801505185484308e-5);
  p = __ir_mad(p, x, 1.9841269718873873e-4);
  p = __ir_mad(p, x, 1.388888893163426e-3);
  p = __ir_mad(p, x, 8.333333333389642e-3);
  p = __ir_mad(p, x, 4.1666666666576556e-2);
  p = __ir_mad(p, x, 1.6666666666666588e-1);
  p = __ir_mad(p, x, 5.000000000000006e-1);
  return p;
}

// e^x = 1 + x P(x). Error 2^-23.4.
float __native_exp_polynomial__float(float x) {
  float p = 8.29028152e-3f;
  p = __ir_mad(p, x, 4.18980904e-2f);
  p = __ir_mad(p, x, 1.66676372e-1f);
  p = __ir_mad(p, x, 4.99991477e-1f);
  p = __ir_mad(p, x, 9.99999702e-1f);
  return p;
}

// log(1 + x) = x + x^2 P(x). Error 2^-25.0.
float __log_polynomial__float(float x) {
  float p = 8.73484313e-2f;
  p = __ir_mad(p, x, -1.43074811e-1f);
  p = __ir_mad(p, x, 1.49179518e-1f);
  p = __ir_mad(p, x, -1.65705100e-1f);
  p = __ir_mad(p, x, 1.99620739e-1f);
  p = __ir_mad(p, x, -2.50017554e-1f);
  p = __ir_mad(p, x, 3.33339512e-1f);
  p = __ir_mad(p, x, -4.99999911e-1f);
  return p;
}

// atanh(x) = x + x^3 P(x^2). Error 2^-30.2.
float __atanh_polynomial__float(float x) {
  float p = 1.49356797e-1f;
  p = __ir_mad(p, x, 1.99887797e-1f);
  p = __ir_mad(p, x, 3.33333880e-1f);
  return p;
}

// atanh(x) = x + x^3 P(x^2). Error 2^-59.5.
double __atanh_polynomial__double(double x) {
  double p = 7.397976850851393e-2;
  p = __ir_mad(p, x, 7.657026833389527e-2);
  p = __ir_mad(p, x, 9.091782030918577e-2);
  p = __ir_mad(p, x, 1.111109929055398e-1);
  p = __ir_mad(p, x, 1.4285714371141012e-1);
  p = __ir_mad(p, x, 1.999999999970764e-1);
  p = __ir_mad(p, x, 3.333333333333367e-1);
  return p;
}

// atanh(x) = x + x^3 / 3 + x^5 P(x^2). Error 2^-66.3.
double __atanh_fine_polynomial__double(double x) {
  double p = 6.598350538886825e-2;
  p = __ir_mad(p, x, 6.628389271259473e-2);
  p = __ir_mad(p, x, 7.693379486875855e-2);
  p = __ir_mad(p, x, 9.090892166194688e-2);
  p = __ir_mad(p, x, 1.1111111260154573e-1);
  p = __ir_mad(p, x, 1.4285714285048734e-1);
  p = __ir_mad(p, x, 2.000000000000113e-1);
  return p;
}

// sin(x) = x + x^3 P(x^2). Error 2^-27.8.
float __sin_polynomial__float(float x) {
  float p = -1.95030749e-4f;
  p = __ir_mad(p, x, 8.33207089e-3f);
  p = __ir_mad(p, x, -1.66666538e-1f);
  return p;
}

// sin(x) = x + x^3 P(x^2). Error 2^-57.6.
double __sin_polynomial__double(double x) {
  double p = 1.5890128763792987e-10;
  p = __ir_mad(p, x, -2.5050643659215255e-8);
  p = __ir_mad(p, x, 2.7557312965372994e-6);
  p = __ir_mad(p, x, -1.9841269827729216e-4);
  p = __ir_mad(p, x, 8.33333333331984e-3);
  p = __ir_mad(p, x, -1.666666666666662e-1);
  return p;
}

// cos(x) = 1 + x^2 P(x^2). Error 2^-33.6.
float __cos_polynomial__float(float x) {
  float p = 2.43677059e-5f;
  p = __ir_mad(p, x, -1.38865097e-3f);
  p = __ir_mad(p, x, 4.16666158e-2f);
  p = __ir_mad(p, x, -5.00000000e-1f);
  return p;
}

// cos(x) = 1 + x^2 P(x^2). Error 2^-64.0.
double __cos_polynomial__double(double x) {
  double p = -1.134884082558537e-11;
  p = __ir_mad(p, x, 2.087549138651034e-9);
  p = __ir_mad(p, x, -2.755731239492677e-7);
  p = __ir_mad(p, x, 2.4801587281277562e-5);
  p = __ir_mad(p, x, -1.3888888888856472e-3);
  p = __ir_mad(p, x, 4.166666666666642e-2);
  p = __ir_mad(p, x, -5e-1);
  return p;
}

// sin(2 pi x) = x P(x^2). Error 2^-23.3.
float __native_sin_polynomial__float(float x) {
  float p = -1.22712908e+1f;
  p = __ir_mad(p, x, 4.12054138e+1f);
  p = __ir_mad(p, x, -7.65801010e+1f);
  p = __ir_mad(p, x, 8.15961838e+1f);
  p = __ir_mad(p, x, -4.13414230e+1f);
  p = __ir_mad(p, x, 6.28318262e+0f);
  return p;
}

// cos(2 pi x) = 1 + x^2 P(x^2). Error 2^-20.1.
float __native_cos_polynomial__float(float x) {
  float p = -2.11626835e+1f;
  p = __ir_mad(p, x, 5.88526001e+1f);
  p = __ir_mad(p, x, -8.52868652e+1f);
  p = __ir_mad(p, x, 6.49302826e+1f);
  p = __ir_mad(p, x, -1.97390499e+1f);
  return p;
}

// asin(x) = x + x^3 P(x^2). Error 2^-27.6.
float __asin_polynomial__float(float x) {
  float p = 4.21660170e-2f;
  p = __ir_mad(p, x, 2.41796840e-2f);
  p = __ir_mad(p, x, 4.54703420e-2f);
  p = __ir_mad(p, x, 7.49529824e-2f);
  p = __ir_mad(p, x, 1.66667521e-1f);
  return p;
}

// asin(x) = x + x^3 P(x^2). Error 2^-55.9.
double __asin_polynomial__double(double x) {
  double p = 3.1912343305400236e-2;
  p = __ir_mad(p, x, -1.6224374406473348e-2);
  p = __ir_mad(p, x, 1.952835366348613e-2);
  p = __ir_mad(p, x, 6.5279381295799835e-3);
  p = __ir_mad(p, x, 1.2169221560461256e-2);
  p = __ir_mad(p, x, 1.3885233718172551e-2);
  p = __ir_mad(p, x, 1.735970496737053e-2);
  p = __ir_mad(p, x, 2.2371758034917175e-2);
  p = __ir_mad(p, x, 3.0381959137705278e-2);
  p = __ir_mad(p, x, 4.464285682830804e-2);
  p = __ir_mad(p, x, 7.500000000337041e-2);
  p = __ir_mad(p, x, 1.6666666666665408e-1);
  return p;
}

// atan(x) = x + x^3 P(x^2). Error 2^-25.8.
float __atan_polynomial__float(float x) {
  float p = 2.92070745e-3f;
  p = __ir_mad(p, x, -1.63679756e-2f);
  p = __ir_mad(p, x, 4.32119146e-2f);
  p = __ir_mad(p, x, -7.55221695e-2f);
  p = __ir_mad(p, x, 1.06660046e-1f);
  p = __ir_mad(p, x, -1.42110556e-1f);
  p = __ir_mad(p, x, 1.99937731e-1f);
  p = __ir_mad(p, x, -3.33331525e-1f);
  return p;
}

// atan(x) = x + x^3 P(x^2). Error 2^-55.0.
double __atan_polynomial__double(double x) {
  double p = -2.0258255638620984e-5;
  p = __ir_mad(p, x, 2.2301965519948904e-4);
  p = __ir_mad(p, x, -1.1640601395088799e-3);
  p = __ir_mad(p, x, 3.855945024357081e-3);
  p = __ir_mad(p, x, -9.184507133460277e-3);
  p = __ir_mad(p, x, 1.6977970917445212e-2);
  p = __ir_mad(p, x, -2.5826737172494618e-2);
  p = __ir_mad(p, x, 3.4067770133541175e-2);
  p = __ir_mad(p, x, -4.092636137806643e-2);
  p = __ir_mad(p, x, 4.673948819756202e-2);
  p = __ir_mad(p, x, -5.2392327871227426e-2);
  p = __ir_mad(p, x, 5.877307732508402e-2);
  p = __ir_mad(p, x, -6.665860359630799e-2);
  p = __ir_mad(p, x, 7.692212930746058e-2);
  p = __ir_mad(p, x, -9.090901235499962e-2);
  p = __ir_mad(p, x, 1.1111110678762742e-1);
  p = __ir_mad(p, x, -1.428571427133567e-1);
  p = __ir_mad(p, x, 1.9999999999755044e-1);
  p = __ir_mad(p, x, -3.333333333333186e-1);
  return p;
}

// sinh(x) = x + x^3 P(x^2). Error 2^-25.3.
float __sinh_polynomial__float(float x) {
  float p = 2.03721895e-4f;
  p = __ir_mad(p, x, 8.33028369e-3f);
  p = __ir_mad(p, x, 1.66667163e-1f);
  return p;
}

// sinh(x) = x + x^3 P(x^2). Error 2^-63.3.
double __sinh_polynomial__double(double x) {
  double p = 7.758748312347914e-13;
  p = __ir_mad(p, x, 1.6057259786775234e-10);
  p = __ir_mad(p, x, 2.5052123136456877e-8);
  p = __ir_mad(p, x, 2.755731915707385e-6);
  p = __ir_mad(p, x, 1.9841269841431864e-4);
  p = __ir_mad(p, x, 8.333333333333148e-3);
  p = __ir_mad(p, x, 1.6666666666666669e-1);
  return p;
}

// erf(x) = x P(x^2). Error 2^-24.6.
float __erf_polynomial__float(float x) {
  float p = -5.63144276e-4f;
  p = __ir_mad(p, x, 4.91755549e-3f);
  p = __ir_mad(p, x, -2.67113131e-2f);
  p = __ir_mad(p, x, 1.12801805e-1f);
  p = __ir_mad(p, x, -3.76123250e-1f);
  p = __ir_mad(p, x, 1.12837911e+0f);
  return p;
}

// erf(x) = x P(x^2). Error 2^-56.9.
double __erf_polynomial__double(double x) {
  double p = -7.779500223584706e-10;
  p = __ir_mad(p, x, 1.371099736756755e-8);
  p = __ir_mad(p, x, -1.6206317657115439e-7);
  p = __ir_mad(p, x, 1.6447132074226744e-6);
  p = __ir_mad(p, x, -1.492471234196851e-5);
  p = __ir_mad(p, x, 1.2055293578917283e-4);
  p = __ir_mad(p, x, -8.548325929378773e-4);
  p = __ir_mad(p, x, 5.223977606119715e-3);
  p = __ir_mad(p, x, -2.6866170643111597e-2);
  p = __ir_mad(p, x, 1.1283791670944185e-1);
  p = __ir_mad(p, x, -3.761263890318352e-1);
  p = __ir_mad(p, x, 1.1283791670955126e+0);
  return p;
}

// erfc(x) = e^(-x^2) P((x - 3) / (x + 3)) / (x + 3), up to x = 10.5. Error 2^-25.9.
float __erfc_polynomial__float(float x) {
  float p = -3.00522748e-4f;
  p = __ir_mad(p, x, 2.83323927e-3f);
  p = __ir_mad(p, x, -1.34205923e-3f);
  p = __ir_mad(p, x, -2.67736875e-2f);
  p = __ir_mad(p, x, 1.19551443e-1f);
  p = __ir_mad(p, x, -3.10472995e-1f);
  p = __ir_mad(p, x, 5.90226948e-1f);
  p = __ir_mad(p, x, -8.83394301e-1f);
  p = __ir_mad(p, x, 1.07400692e+0f);
  return p;
}

// erfc(x) = e^(-x^2) P((x - 3) / (x + 3)) / (x + 3), up to x = 27.5. Error 2^-55.8.
double __erfc_polynomial__double(double x) {
  double p = -1.0206971262999152e-8;
  p = __ir_mad(p, x, 3.334487460025219e-8);
  p = __ir_mad(p, x, 6.659564767142396e-8);
  p = __ir_mad(p, x, -2.173798931306907e-7);
  p = __ir_mad(p, x, -4.292470609553713e-7);
  p = __ir_mad(p, x, 9.906342343759477e-7);
  p = __ir_mad(p, x, 2.7778866355046974e-6);
  p = __ir_mad(p, x, -4.746805082208364e-6);
  p = __ir_mad(p, x, -1.7475043704581046e-5);
  p = __ir_mad(p, x, 3.039777717795994e-5);
  p = __ir_mad(p, x, 1.0756248531043845e-4);
  p = __ir_mad(p, x, -2.7677782163098793e-4);
  p = __ir_mad(p, x, -5.483098279175414e-4);
  p = __ir_mad(p, x, 3.0340620023990464e-3);
  p = __ir_mad(p, x, -1.2124166165150359e-3);
  p = __ir_mad(p, x, -2.6827234624731317e-2);
  p = __ir_mad(p, x, 1.1952776128686328e-1);
  p = __ir_mad(p, x, -3.104672619005568e-1);
  p = __ir_mad(p, x, 5.902283571041085e-1);
  p = __ir_mad(p, x, -8.833944531698837e-1);
  p = __ir_mad(p, x, 1.0740069070883398e+0);
  return p;
}

// 1 / gamma(1 + x) = 1 + x P(x). Error 2^-58.4.
double __gamma_polynomial__double(double x) {
  double p = 4.803223751244842e-9;
  p = __ir_mad(p, x, -2.0062057220950017e-7);
  p = __ir_mad(p, x, 1.1336312656060295e-6);
  p = __ir_mad(p, x, -1.2525119988259412e-6);
  p = __ir_mad(p, x, -2.01350026598107e-5);
  p = __ir_mad(p, x, 1.2805070272943605e-4);
  p = __ir_mad(p, x, -2.1524165346446163e-4);
  p = __ir_mad(p, x, -1.165167639923741e-3);
  p = __ir_mad(p, x, 7.21894324502855e-3);
  p = __ir_mad(p, x, -9.621971524938872e-3);
  p = __ir_mad(p, x, -4.219773455547618e-2);
  p = __ir_mad(p, x, 1.6653861138220635e-1);
  p = __ir_mad(p, x, -4.200263503409648e-2);
  p = __ir_mad(p, x, -6.55878071520253e-1);
  p = __ir_mad(p, x, 5.772156649015329e-1);
  return p;
}

// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x. Error 2^-58.6.
double __stirling_polynomial__double(double x) {
  double p = 8.065890891186658e-4;
  p = __ir_mad(p, x, -5.949973263457476e-4);
  p = __ir_mad(p, x, 7.936500676223046e-4);
  p = __ir_mad(p, x, -2.7777777768820257e-3);
  p = __ir_mad(p, x, 8.333333333333302e-2);
  return p;
}

// Constants in parts, which add up to more than the type's precision. The high parts of
// logarithms are so short that their products with an exponent are exact. An `error` is what the
// rounded constant lacks.
float __ln2_high__float(void) { return 6.93145752e-1f; }
float __ln2_low__float(void) { return 1.42860677e-6f; }
float __log10_2_high__float(void) { return 3.01025391e-1f; }
float __log10_2_low__float(void) { return 4.60503907e-6f; }
float __ln10_error__float(void) { return -3.19754356e-8f; }
float __log10e_error__float(void) { return -1.01030500e-8f; }
float __half_pi_high__float(void) { return 1.57079625e+0f; }
float __half_pi_middle__float(void) { return 7.54978942e-8f; }
float __half_pi_low__float(void) { return 5.39030295e-15f; }

double __ln2_high__double(void) { return 6.931471805598903e-1; }
double __ln2_low__double(void) { return 5.497923018708371e-14; }
double __log10_2_high__double(void) { return 3.0102999566395283e-1; }
double __log10_2_low__double(void) { return 2.8363394551044964e-14; }
double __ln10_error__double(void) { return -2.1707562233822494e-16; }
double __log10e_error__double(void) { return 1.098319650216765e-17; }
double __half_pi_high__double(void) { return 1.5707963267948966e+0; }
double __half_pi_middle__double(void) { return 6.123233995736765e-17; }
double __half_pi_low__double(void) { return 1.082856673921914e-32; }

// The digits of 2 / pi in base 2^24.
__constant int __two_over_pi[49] = {
  0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c,
  0x439041, 0xfe5163, 0xabdebb, 0xc561b7, 0x246e3a, 0x424dd2, 0xe00649,
  0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5, 0x2ebb44,
  0x84e99c, 0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b,
  0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11, 0x8b5a0a, 0x6d1f6d,
  0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5,
  0xf17b3d, 0x0739f7, 0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330,
};
