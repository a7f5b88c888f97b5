// solver.cpp: panellu_eigen.hpp, used as Eigen's own sparse solvers are.
#include "panellu_eigen.hpp"

#include <cstdio>

#define EXPECT(condition) expect((condition), __LINE__, #condition)

namespace {
using Real = Eigen::SparseMatrix<double>;
using Complex = Eigen::SparseMatrix<std::complex<float>, Eigen::RowMajor, int64_t>;
constexpr int ORDER = 40;
int failures = 0;

void expect(bool holds, int line, const char *condition) {
    if (holds) return;
    failures++;
    (void)std::fprintf(stderr, "line %d: %s\n", line, condition);
}

// Left uncompressed.
template <typename Matrix>
Matrix tridiagonal(typename Matrix::Scalar below, typename Matrix::Scalar on, typename Matrix::Scalar above) {
    Matrix a(ORDER, ORDER);
    for (int i = 0; i < ORDER; i++) {
        a.insert(i, i) = on;
        if (i > 0) a.insert(i, i - 1) = below;
        if (i > 0) a.insert(i - 1, i) = above;
    }
    return a;
}

void solves() {
    Real a = tridiagonal<Real>(-1, 4, -2);
    const Eigen::VectorXd b = Eigen::VectorXd::Random(ORDER);
    panellu::SparseSolver<Real> solver(a);
    Eigen::VectorXd x = solver.solve(b);
    EXPECT(solver.info() == Eigen::Success && (a * x).isApprox(b, 1e-13));
    x = solver.solveTransposed(b);
    EXPECT((a.transpose() * x).isApprox(b, 1e-13));

    double analyses = 0;
    a *= 2;
    x = solver.factorize(a).solve(b);
    EXPECT((a * x).isApprox(b, 1e-13) && plu_get(solver.handle(), "analyses", &analyses) == PLU_OK && analyses == 1);
    const Real identity = solver.solve(a);
    EXPECT(Eigen::MatrixXd(identity).isIdentity(1e-13));

    Real wide(ORDER, 2 * ORDER);
    wide.leftCols(ORDER) = a;
    wide.rightCols(ORDER) = 3 * a;
    x = solver.compute(wide.rightCols(ORDER)).solve(b);
    EXPECT((a * x * 3).isApprox(b, 1e-13));
}

// The upper triangle holds something else, and is not read.
void one_triangle() {
    const Complex given = tridiagonal<Complex>({1, 2}, 7, 100), meant = tridiagonal<Complex>({1, 2}, 7, {1, -2});
    const Eigen::MatrixXcf b = Eigen::MatrixXcf::Random(ORDER, 2);
    panellu::SparseSolver<Complex, Eigen::Lower> solver;
    EXPECT(solver.analyzePattern(given).info() == Eigen::Success);
    Eigen::MatrixXcf x = solver.factorize(given).solve(b);
    EXPECT((meant * x).isApprox(b, 1e-5F));
    x = solver.solveAdjoint(b);
    EXPECT((meant * x).isApprox(b, 1e-5F));
}

void failures_are_told() {
    const Eigen::VectorXd b = Eigen::VectorXd::Ones(ORDER);
    Real a = tridiagonal<Real>(-1, 2, -1);
    a.coeffRef(0, 0) = 1;
    a.coeffRef(ORDER - 1, ORDER - 1) = 1;
    panellu::SparseSolver<Real> solver(a);
    Eigen::VectorXd x = solver.solve(b);
    EXPECT(solver.info() == Eigen::NumericalIssue && x.hasNaN());
    x = solver.compute(Real(ORDER, ORDER)).solve(b);
    EXPECT(solver.status() == PLU_SINGULAR && x.hasNaN() && !solver.lastErrorMessage().empty());
    a.coeffRef(0, 0) = 2;
    x = solver.set("device", "abacus").compute(a).solve(b);
    EXPECT(solver.info() == Eigen::InvalidInput && solver.lastErrorMessage().find("abacus") != std::string::npos);
    x = solver.set("device", "cpu").compute(a).solve(b);
    EXPECT(solver.info() == Eigen::Success && (a * x).isApprox(b, 1e-10));
}
} // namespace

int main() {
    solves();
    one_triangle();
    failures_are_told();
    return failures > 0;
}
