/* A plug-in with the multimodal functions of BBOB, 15 to 24, less their least values. They follow
 * Hansen, Finck, Ros and Auger's definitions, and COCO's instances. `problem.options` is
 * [FUNCTION, INSTANCE]. Compiled by `nvcc -x cu`, it also scores on a GPU. */
#include <math.h>
#include <skerry/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __CUDACC__
#define BOTH static __host__ __device__
#else
#define BOTH static
#endif
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument */
#define EACH_GENE(i) for (int i = 0; i < self->n; i++)

SK_PLUGIN;

enum { MOST = 40, MOST_PEAKS = 101 };
typedef double matrix[MOST][MOST];

typedef struct {
    int function, n, peaks;
    double optimum[MOST]; /* for 20 and 24, its signs */
    matrix first, second; /* the linear maps before and after the nonlinear ones */
    double centres[MOST_PEAKS][MOST], widths[MOST_PEAKS][MOST];
} instance;

/* COCO's generator: Park and Miller's, with a shuffle. */
static void uniform(double *draws, int count, long seed) {
    long table[32];
    for (int i = 39; i >= 0; i--)
        table[i % 32] = seed = 16807 * seed % 2147483647;
    for (long i = 0, last = table[0]; i < count; i++) {
        long *place = &table[last / 67108865];
        last = *place;
        *place = seed = 16807 * seed % 2147483647;
        draws[i] = (double)last / 2147483647;
    }
}

static void normal(double *draws, int count, long seed) {
    double both[2 * MOST * MOST];
    uniform(both, 2 * count, seed);
    for (int i = 0; i < count; i++)
        draws[i] = sqrt(-2 * log(both[i])) * cos(2 * M_PI * both[count + i]);
}

/* By Gram and Schmidt's method, on the columns. */
static void rotation(const instance *self, matrix out, long seed) {
    double draws[MOST * MOST];
    normal(draws, self->n * self->n, seed);
    EACH_GENE (j) {
        EACH_GENE (i)
            out[i][j] = draws[j * self->n + i];
        for (int k = 0; k <= j; k++) {
            double dot = 0;
            EACH_GENE (i)
                dot += out[i][j] * out[i][k];
            EACH_GENE (i)
                out[i][j] = k < j ? out[i][j] - dot * out[i][k] : out[i][j] / sqrt(dot);
        }
    }
}

/* The index of the draw that has this rank. */
static int sorted_index(const double *draws, int count, int rank) {
    for (int i = 0;; i++) {
        int less = 0;
        for (int k = 0; k < count; k++)
            less += draws[k] < draws[i];
        if (less == rank || i == count - 1)
            return i;
    }
}

static void place_peaks(instance *self, long seed) {
    const int peaks = self->peaks = self->function == 21 ? 101 : 21, n = self->n;
    double order[MOST_PEAKS], axes[MOST], places[MOST_PEAKS * MOST];
    uniform(order, peaks - 1, seed);
    uniform(places, peaks * n, seed);
    for (int peak = 0; peak < peaks; peak++) {
        const double power = peak ? sorted_index(order, peaks - 1, peak - 1) / (peaks - 2.0)
                                  : (peaks == 21 ? 1 : 0.5),
                     width = (peaks == 21 ? 9.8 : 10) * (peak ? 1 : 0.8);
        uniform(axes, n, seed + 1000L * peak);
        EACH_GENE (i) {
            self->widths[peak][i] = pow(1000, power * (sorted_index(axes, n, i) / (n - 1.0) - 0.5));
            EACH_GENE (k)
                self->centres[peak][i] += self->first[i][k] * width * (places[peak * n + k] - 0.5);
        }
    }
}

static void make(instance *self, long number) {
    static const double conditions[] = {10, 0.01, 10, 1000, 1, 1, 1, 1, 100, 100};
    const int function = self->function;
    const long seed = (function == 18 ? 17 : function) + 10000 * number;
    matrix inner;
    (function == 24 ? normal : uniform)(self->optimum, self->n, seed);
    EACH_GENE (i) {
        const double draw = self->optimum[i];
        self->optimum[i] = function == 20 || function == 24
                               ? copysign(1.0, draw - 0.5 * (function == 20))
                           : function < 19 || function == 23 ? 8 * floor(1e4 * draw) / 1e4 - 4
                                                             : 0;
    }
    rotation(self, inner, seed);
    rotation(self, self->first, function >= 19 && function <= 22 ? seed : seed + 1000000);
    EACH_GENE (i)
        EACH_GENE (k) {
            const double outer = function == 17 || function == 18 ? i == k : self->first[i][k],
                         scale = pow(conditions[function - 15], 0.5 * k / (self->n - 1));
            EACH_GENE (j)
                self->second[i][j] += outer * scale * inner[k][j];
        }
    if (function == 21 || function == 22)
        place_peaks(self, seed);
}

BOTH void multiply(const instance *self, const matrix by, double *x) {
    double product[MOST] = {0};
    EACH_GENE (j)
        EACH_GENE (i)
            product[i] += by[i][j] * x[j];
    EACH_GENE (i)
        x[i] = product[i];
}

BOTH double oscillate(double x) {
    const double size = x == 0 ? 0 : log(fabs(x));
    return x * exp(0.049 * (sin((x > 0 ? 10 : 5.5) * size) + sin((x > 0 ? 7.9 : 3.1) * size)));
}

/* The transformations of functions 15 to 18. */
BOTH void distort(const instance *self, double *z, int oscillates, double asymmetry) {
    multiply(self, self->first, z);
    EACH_GENE (i) {
        z[i] = oscillates ? oscillate(z[i]) : z[i];
        if (z[i] > 0 && asymmetry > 0)
            z[i] = pow(z[i], 1 + asymmetry * i / (self->n - 1) * sqrt(z[i]));
    }
    multiply(self, self->second, z);
}

BOTH double rastrigin(const instance *self, double *z) {
    double sum = 0;
    distort(self, z, 1, 0.2);
    EACH_GENE (i)
        sum += z[i] * z[i] + 10 - 10 * cos(2 * M_PI * z[i]);
    return sum;
}

/* Each term's angle is three times the last's, so its cosine and sine are those of a cube. */
BOTH double weierstrass(const instance *self, double *z) {
    double sum = 0;
    distort(self, z, 1, 0);
    EACH_GENE (i) {
        double c = cos(2 * M_PI * z[i]), s = sin(2 * M_PI * z[i]);
        for (int k = 0; k < 12; k++) {
            const double cc = c * c, ss = s * s;
            sum += (1 - c) / (1 << k) / self->n;
            c *= cc - 3 * ss;
            s *= 3 * cc - ss;
        }
    }
    return 10 * sum * sum * sum;
}

BOTH double schaffer(const instance *self, double *z) {
    double sum = 0;
    distort(self, z, 0, 0.5);
    for (int i = 1; i < self->n; i++) {
        const double square = z[i - 1] * z[i - 1] + z[i] * z[i], wave = sin(50 * pow(square, 0.1));
        sum += sqrt(sqrt(square)) * (1 + wave * wave) / (self->n - 1);
    }
    return sum * sum;
}

BOTH double griewank_rosenbrock(const instance *self, double *z) {
    double sum = 10;
    multiply(self, self->first, z);
    for (int i = 1; i < self->n; i++) {
        const double a = z[i - 1] + 0.5, across = a * a - z[i] - 0.5,
                     valley = 100 * across * across + (a - 1) * (a - 1);
        sum += 10 * (valley / 4000 - cos(valley)) / (self->n - 1);
    }
    return sum;
}

BOTH double schwefel(const instance *self, const float *x) {
    const double best = 4.2096874637;
    double sum = 418.9828872724339, before = 0;
    EACH_GENE (i) {
        const double off = 2 * self->optimum[i] * (double)x[i] - best,
                     z = 100 * (pow(10.0, 0.5 * i / (self->n - 1)) * (off + before / 4) + best),
                     beyond = fmax(fabs(z) - 500, 0.0);
        sum += beyond * beyond - z * sin(sqrt(fabs(z))) / self->n;
        before = off;
    }
    return sum / 100;
}

BOTH double gallagher(const instance *self, double *z) {
    double highest = 0;
    multiply(self, self->first, z);
    for (int peak = 0; peak < self->peaks; peak++) {
        const double *centre = self->centres[peak];
        double square = 0;
        EACH_GENE (i)
            square += self->widths[peak][i] * (z[i] - centre[i]) * (z[i] - centre[i]);
        const double height = peak ? 1.1 + 8.0 * (peak - 1) / (self->peaks - 2) : 10;
        highest = fmax(highest, height * exp(-0.5 * square / self->n));
    }
    const double root = oscillate(10 - highest);
    return root * root;
}

BOTH double katsuura(const instance *self, double *z) {
    double product = 1;
    multiply(self, self->second, z);
    EACH_GENE (i) {
        double sum = 0, scale = 1;
        for (int j = 0; j < 32; j++) {
            scale *= 2;
            sum += fabs(scale * z[i] - rint(scale * z[i])) / scale;
        }
        product *= 1 + (i + 1) * sum;
    }
    return 10.0 / self->n / self->n * (pow(product, 10 / pow((double)self->n, 1.2)) - 1);
}

BOTH double lunacek(const instance *self, const float *x, double *z) {
    const double width = 1 - 0.5 / (sqrt(self->n + 20.0) - 4.1), gap = 2.5 + sqrt(5.25 / width);
    double near = 0, far = self->n, ripples = 0;
    EACH_GENE (i) {
        z[i] = 2 * self->optimum[i] * (double)x[i] - 2.5;
        near += z[i] * z[i];
        far += width * (z[i] + gap) * (z[i] + gap);
    }
    multiply(self, self->second, z);
    EACH_GENE (i)
        ripples += 10 - 10 * cos(2 * M_PI * z[i]);
    return fmin(near, far) + ripples;
}

/* Within the bounds of 5, where the functions have no penalty. */
BOTH void score(const instance *self, const sk_scoring *batch, uint32_t item) {
    const float *x = (const float *)((const char *)batch->genes + item * batch->stride);
    const int function = self->function;
    double z[MOST];
    EACH_GENE (i)
        z[i] = (double)x[i] - self->optimum[i];
    batch->values[item] = function == 15   ? rastrigin(self, z)
                          : function == 16 ? weierstrass(self, z)
                          : function <= 18 ? schaffer(self, z)
                          : function == 19 ? griewank_rosenbrock(self, z)
                          : function == 20 ? schwefel(self, x)
                          : function <= 22 ? gallagher(self, z)
                          : function == 23 ? katsuura(self, z)
                                           : lunacek(self, x, z);
}

int skerry_open(const sk_setup *setup, void **state, char *message) {
    static instance self;
    char *rest;
    memset(&self, 0, sizeof self);
    self.n = (int)setup->genes;
    self.function = (int)strtol(setup->options + 1, &rest, 10);
    if (self.function < 15 || self.function > 24 || *rest != ',' || self.n < 2 || self.n > MOST)
        return snprintf(message, SK_MESSAGE_BYTES,
                        "it needs options [15 to 24, an instance], and 2 to %d genes", MOST);
    make(&self, labs(strtol(rest + 1, NULL, 10)));
    *state = &self;
#ifdef __CUDACC__
    if (setup->device >= 0)
        return cudaMalloc(state, sizeof self) ||
               cudaMemcpy(*state, &self, sizeof self, cudaMemcpyHostToDevice);
#endif
    return 0;
}

int skerry_score(void *state, const sk_scoring *batch) {
    for (uint32_t item = 0; item < batch->count; item++)
        score((const instance *)state, batch, item);
    return 0;
}

#ifdef __CUDACC__
static __global__ void score_all(const instance *self, const sk_scoring batch) {
    const uint32_t item = blockIdx.x * blockDim.x + threadIdx.x;
    if (item < batch.count)
        score(self, &batch, item);
}

int skerry_score_cuda(void *state, const sk_scoring *batch) {
    score_all<<<(batch->count + 31) / 32, 32, 0, (cudaStream_t)batch->stream>>>(
        (const instance *)state, *batch);
    return cudaGetLastError();
}
#endif
